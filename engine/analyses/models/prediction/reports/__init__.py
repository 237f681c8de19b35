"""Closer looks at how a model does: each a chart and a finding."""
