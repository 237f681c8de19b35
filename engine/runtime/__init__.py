"""Jobs, the store and provenance: all that runs a sentence for a conversation and keeps what it gave."""
