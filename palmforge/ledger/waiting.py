"""Which task a worker should take next."""

from sqlalchemy import Select, and_, bindparam, exists, func, or_, select, update

from palmforge.ledger.claims import Lane
from palmforge.ledger.jobs import ACTIVE
from palmforge.ledger.schema import Now, jobs, needs, tasks

_SUSPECT_LOSSES = 2
_other, _its_job, _its_need = tasks.alias(), jobs.alias(), needs.alias()
# The id of a worker's child begins with the worker's own.
_BESIDE = and_(_other.c.state == "running", _other.c.worker.startswith(bindparam("family")))
# Tasks whose workers keep vanishing do not share one, so a task that kills its worker takes no other along.
_SUSPECT_BESIDE = exists().where(_BESIDE, _other.c.losses >= _SUSPECT_LOSSES, ~_other.c.progressed)
_READY = and_(
    tasks.c.state == "ready", tasks.c.due_at <= Now(), or_(tasks.c.losses < _SUSPECT_LOSSES, ~_SUSPECT_BESIDE)
)
_RUNNING = (
    select(func.count()).where(tasks.c.state == "running", tasks.c.job_id == jobs.c.id).scalar_subquery()
)
# Workers are shared evenly between jobs, and a job that has just been served goes to the back.
_WAITING_JOBS = (
    select(jobs.c.id, jobs.c.status)
    .where(ACTIVE, exists().where(_READY, tasks.c.job_id == jobs.c.id))
    .where(jobs.c.queue.in_(bindparam("queues")), jobs.c.pace.in_(bindparam("paces")))
    .order_by(_RUNNING, jobs.c.served_at)
    .limit(8)
)
_HAS_NEEDS = exists().where(needs.c.job_id == jobs.c.id)
_ITS_LIKE_BESIDE = exists().where(
    _BESIDE,
    _other.c.job_id == _its_job.c.id,
    _its_need.c.job_id == _its_job.c.id,
    _its_job.c.project == jobs.c.project,
    _its_job.c.pace == jobs.c.pace,
)
_NEXT = select(tasks.c.id).where(_READY, tasks.c.job_id == bindparam("job")).order_by(tasks.c.number).limit(1)
TAKE = (
    update(tasks)
    .where(tasks.c.id == _NEXT.with_for_update(skip_locked=True).scalar_subquery())
    .values(state="running", attempt=tasks.c.attempt + 1, progressed=False, completed=0)
    .values(worker=bindparam("taker"), due_at=Now() + bindparam("lease"))
    .returning(tasks.c.id, tasks.c.number, tasks.c.attempt)
)


def waiting_jobs(lane: Lane) -> Select[str, str]:
    query = _WAITING_JOBS.where(jobs.c.id == lane.job_id) if lane.job_id else _WAITING_JOBS
    if lane.waited:
        query = query.where(jobs.c.created_at < Now() - lane.waited, _RUNNING == 0)
    if lane.stored_models is not None:
        query = query.where(and_(_HAS_NEEDS, ~_ITS_LIKE_BESIDE) if lane.stored_models else ~_HAS_NEEDS)
    return query
