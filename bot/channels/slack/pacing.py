"""Slack's allowance of about one post a second in a channel, with short bursts."""

import threading

BURST = 6
"""Posts that may go at once. A usual answer needs fewer, so it never waits."""


class Pacer:
    def __init__(self) -> None:
        self._paid_until: dict[str, float] = {}
        self._lock = threading.Lock()

    def delay(self, channel: str, now: float) -> float:
        """Books a post in the channel, and returns the seconds to wait before sending it."""
        with self._lock:
            self._paid_until[channel] = max(self._paid_until.get(channel, now), now) + 1
            return max(0, self._paid_until[channel] - now - BURST)
