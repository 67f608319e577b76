import threading
from concurrent.futures import ThreadPoolExecutor

from doctriage_shared.errors import StoreUnavailable
from doctriage_workers.together import Together
from tests.servers import wait_until


def ask_behind_a_first(serve):
    """Asks 1 to 5 while 0 is being served. Returns the futures and the groups that were served."""
    together, groups, go_on = Together(), [], threading.Event()

    def held(asked):
        groups.append(sorted(asked))
        go_on.wait()
        return serve(asked)

    with ThreadPoolExecutor(6) as pool:
        answers = [pool.submit(together.do, "kind", held, 0)]
        wait_until(lambda: groups)
        answers += [pool.submit(together.do, "kind", held, n) for n in range(1, 6)]
        wait_until(lambda: len(together._lines["kind"].waiting) == 5)
        go_on.set()
    return answers, groups


def test_those_who_wait_are_served_at_once_and_each_gets_its_own_answer():
    answers, groups = ask_behind_a_first(lambda asked: [10 * n for n in asked])
    assert groups == [[0], [1, 2, 3, 4, 5]]
    assert [answer.result() for answer in answers] == [0, 10, 20, 30, 40, 50]


def test_one_members_error_is_its_own():
    answers, _ = ask_behind_a_first(lambda asked: [6 // (n - 3) for n in asked])
    assert isinstance(answers.pop(3).exception(), ZeroDivisionError)
    assert [answer.result() for answer in answers] == [-2, -3, -6, 6, 3]


def test_database_that_is_down_is_tried_once_for_the_group():
    def down(asked):
        raise StoreUnavailable("down")

    answers, groups = ask_behind_a_first(down)
    assert len(groups) == 2
    assert all(isinstance(answer.exception(), StoreUnavailable) for answer in answers)
