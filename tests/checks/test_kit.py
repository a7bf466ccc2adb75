"""What every check shares."""

import sys
import threading
import warnings

import pytest

from lfd_aides.checks import Mistake, call, close, variant


def test_overlapping_calls_on_two_threads_leave_printing_and_warnings_as_they_were(capsys):
    """A slider's message arrives during a check, and the check ends first."""
    entered, check_ended = threading.Event(), threading.Event()

    def for_the_slider():
        entered.set()
        assert check_ended.wait(30)
        print("the student's own")
        return 0

    slider = threading.Thread(target=call, args=[for_the_slider], kwargs={"shape": ()})

    def for_the_check():
        slider.start()
        print("the student's own")
        warnings.warn("the student's own", stacklevel=1)
        return entered.wait(30)

    stdout, filters = sys.stdout, list(warnings.filters)
    assert call(for_the_check, shape=())
    print("while the slider draws")
    check_ended.set()
    slider.join()
    print("afterwards")
    assert sys.stdout is stdout and warnings.filters == filters
    assert capsys.readouterr().out == "while the slider draws\nafterwards\n"


def test_printing_comes_back_after_a_failure_in_a_nested_call(capsys):
    with pytest.raises(Mistake, match="ZeroDivisionError"):
        call(lambda: call(lambda: print("hidden") or 1 / 0, shape=()), shape=())
    print("seen")
    assert capsys.readouterr().out == "seen\n"


def test_a_variant_depends_on_the_student_and_the_question_but_not_on_spelling():
    first = variant("Ab1", "q").random()
    assert variant(" aB1 ", "q").random() == first
    assert first not in (variant("Ab2", "q").random(), variant("Ab1", "r").random())


def test_close_is_relative_and_minds_the_shape():
    assert close(1e9, 1e9 + 1) and not close(1, 1.001) and not close([1, 1], 1)
