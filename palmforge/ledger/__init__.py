"""The truth about jobs, tasks, datasets and models, on SQLite or PostgreSQL. Every query is in here."""

from palmforge.ledger.claims import Claim, Lane, Pace, Report, Result
from palmforge.ledger.database import Database
from palmforge.ledger.files import Files, work_owner
from palmforge.ledger.fleet import Fleet
from palmforge.ledger.jobs import Jobs, NewJob
from palmforge.ledger.replies import Replies, Reply
from palmforge.ledger.resources import NewResource, Resources
from palmforge.ledger.tasks import Tasks
from palmforge.settings import Settings

__all__ = [
    "Claim",
    "Lane",
    "Ledger",
    "NewJob",
    "NewResource",
    "Pace",
    "Reply",
    "Report",
    "Result",
    "work_owner",
]


class Ledger:
    def __init__(self, settings: Settings) -> None:
        self.database = Database(settings)
        self.jobs = Jobs(self.database)
        self.tasks = Tasks(self.database, settings)
        self.resources = Resources(self.database)
        self.files = Files(self.database)
        self.replies = Replies(self.database)
        self.fleet = Fleet(self.database)
