"""Tables made from nothing: by Faker and a catalogue, by formula, or by a language model."""
