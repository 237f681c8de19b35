"""Steps that turn to a service of the operator's."""
