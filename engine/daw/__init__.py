"""DAW, the Data Analysis Workflow language: its syntax, registry, checker, enrichment and executor."""
