from pagewitness.rules.floods import Floods


def test_a_flood_is_told_once():
    floods = Floods()

    assert [number for number in range(1, 100) if floods.is_new("/orders", 1, number / 30)] == [20]


def test_a_fast_poll_other_reads_and_one_read_for_each_step_are_no_flood():
    floods = Floods()

    assert not any(floods.is_new("/poll", 1, number / 4) for number in range(100))
    assert not any(floods.is_new(f"/orders/{number}", 1, 0) for number in range(100))
    assert not any(floods.is_new("/orders", step, 0) for step in range(100))
