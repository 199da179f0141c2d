import numpy as np

from palmforge_workers.kinds.study.budget import LEAST_STEPS, Speed, generator_steps, plan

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
        planned = plan(seconds, speed, scoring, identity, standard=3000, batch=32)
        assert planned.sizes == sorted(set(planned.sizes), reverse=True) and planned.sizes
        if LEAST_STEPS < planned.steps < 12_000:
            bounded += 1
            assert 0.8 * seconds < cost(planned, speed, scoring, identity) <= seconds
    assert bounded > 100


def test_little_time_buys_fewer_sizes_and_not_useless_models():
    plans = [plan(seconds, CORE, 2, 0.02, standard=3000, batch=32) for seconds in (90, 180, 900)]
    assert [len(each.sizes) for each in plans] == [1, 2, 3]
    assert plans[1].steps >= 600 and plans[2] == (3100, [4100, 1000, 250])


def test_the_generator_takes_a_quarter_and_never_passes_its_own_limit():
    assert generator_steps(120, CORE, standard=5000) == 480
    assert generator_steps(36_000, CORE, standard=680) == 680
    assert generator_steps(60, Speed(30, 1), standard=680) == LEAST_STEPS
