"""What any parser's sentence must pass before it is acted on."""
