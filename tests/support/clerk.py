"""An object for a `Remote`, whose process must be able to import it."""

import os
import signal

from palmforge_models.errors import InputError


class Clerk:
    def __init__(self, ask):
        self.ask, self.calls = ask, 0

    def count(self):
        self.calls += 1
        return self.calls

    def pid(self):
        return os.getpid()

    def relay(self, questions):
        return [self.ask(question) for question in questions]

    def refuse(self):
        raise InputError("Not that.")

    def die(self):
        os.kill(os.getpid(), signal.SIGKILL)


def unfit(ask):
    raise InputError("No such model.")
