from hypothesis import given
from hypothesis import strategies as st

from lfd_aides.figures import Choice, Figure, Panel, Slider
from lfd_teach.site.plan import PICTURES, plan


@given(st.lists(st.integers(2, 60), min_size=1, max_size=5), st.data())
def test_the_default_the_presets_and_enough_of_the_main_slider_are_kept(counts, data):
    def some_values():
        return {f"c{n}": data.draw(st.integers(0, count - 1)) for n, count in enumerate(counts)}

    defaults = some_values().items()
    controls = [Slider(c, c, range(n), at) for (c, at), n in zip(defaults, counts, strict=True)]
    figure = Figure(
        "", controls, [Panel()], lambda ax, **_: "", {"a": some_values(), "b": some_values()}
    )
    kept = plan(figure)
    assert len(kept) == len(set(kept)) <= 4 * PICTURES
    assert {figure.state(), *map(figure.state, figure.presets.values())} <= set(kept)
    for n, count in enumerate(counts):
        assert {0, count - 1} <= {state[n] for state in kept}
        assert len({state[n] for state in kept}) >= min(5 if n else 21, count)


def test_two_rows_of_buttons_keep_every_pair():
    controls = [Slider("s", "s", range(21)), Choice("a", "a", "xyz"), Choice("b", "b", "pqrs")]
    assert len(set(plan(Figure("", controls, [Panel()], lambda ax, **_: "")))) == 21 * 3 * 4
