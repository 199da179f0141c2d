import numpy as np

from palmforge_workers.kinds.study.budget import LEAST_STEPS, Costs, Speed, generator_haste, generator_steps

CORE = Speed(start=3, step=0.05)


def cost(planned, speed, scoring, identity):
    arm = speed.overhead + scoring + planned.steps * speed.step
    return (len(planned.sizes) + 2) * arm + planned.sizes[0] * identity


def test_a_plan_fills_its_time_on_any_machine_unless_it_is_at_a_limit():
    rng = np.random.default_rng(0)
    bounded = 0
    for _ in range(500):
        seconds, start, step, scoring, identity = 10 ** rng.uniform(
            (2, 0, -3, -1, -3), (5, 1.3, 0, 1.3, -0.5)
        )
        speed = Speed(start, step)
        planned = Costs(speed, scoring, identity, 3000, 32).plan(seconds)
        assert planned.sizes == sorted(set(planned.sizes), reverse=True) and planned.sizes
        if LEAST_STEPS < planned.steps < 12_000:
            bounded += 1
            assert 0.8 * seconds < cost(planned, speed, scoring, identity) <= seconds
    assert bounded > 100


def test_little_time_buys_fewer_sizes_and_not_useless_models():
    plans = [Costs(CORE, 2, 0.02, 3000, 32).plan(seconds) for seconds in (90, 180, 900)]
    assert [len(each.sizes) for each in plans] == [1, 2, 3]
    assert plans[1].steps >= 600 and plans[2] == (3100, [4100, 1000, 250])


def test_the_minutes_that_a_hurried_study_asks_for_are_enough():
    for speed in (CORE, Speed(20, 0.4), Speed(8, 0.004)):
        costs = Costs(speed, 2, 0.02, 3000, 32)
        assert not costs.haste(costs.plan(0.75 * 60 * costs.haste(599).minutes).steps)
        steps = generator_steps(60 * generator_haste(339, speed, 680).minutes, speed, 680)
        assert not generator_haste(steps, speed, 680)


def test_the_generator_takes_a_quarter_and_never_passes_its_own_limit():
    assert generator_steps(120, CORE, standard=5000) == 480
    assert generator_steps(36_000, CORE, standard=680) == 680
    assert generator_steps(60, Speed(30, 1), standard=680) == LEAST_STEPS
