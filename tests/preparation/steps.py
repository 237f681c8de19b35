"""Runs preparation steps, which are refused unless something follows them."""

from tests import samples


def attempt(daw, frame=None, **options):
    return samples.attempt(f"{daw} count", frame, **options)
