import pytest


def display(body, environment="align"):
    return rf"\begin{{{environment}}}{body}\end{{{environment}}}"


def squeezed(found):
    return [each.fault or each.latex.replace(" ", "") for each in found]


@pytest.mark.parametrize(
    "text",
    [
        display(r"a &< b \label{x} \\[2mm] &= c+d. \nonumber"),
        display(r"a &< b \notag \\ \intertext{and so, if $x = 1$,} &= c \\ &\quad + d \tag{*}"),
        display(r"& a \\ &\quad < b, \\ &\quad = c + \\ &\qquad + d \\"),
        display(r"a < b = \\ = c+d \qedhere", "gather*"),
        display(r"a < \\ b = c \\ + d", "multline"),
        display(r"\lefteqn{a} \\ &<& b \\ &=& c+d\,.", "eqnarray*"),
        display(r"{2} a &< b &\quad& \text{by Jensen} \\ &= c+d && (x \le 1)", "alignat"),
        display(r"a &< b & \text{(since $x \le y$)} \\ &= c+d &&", "flalign"),
        display(r"a &< b && 1 + x \le e^x \\ &= c+d \quad \text{Jensen}"),
        display(r"a &< b \quad (\text{by } \eqref{x}) \\ &= c+d \qquad \mbox{by Lemma}~\ref{y}"),
        display(r"a \overset{(a)}{<} {} & b \\ \stackrel{\text{(b)}}{=} {} & c+d"),
        display(r"a \underset{x}{\overset{y}{<}} b \mathrel{=} c+d", "equation"),
        display(display(r"a &< b \\ &= c+d", "split"), "equation"),
        display(display(display(r"[t] a &< b \\ &= c+d", "aligned"), "equation"), "subequations"),
        r"\[ \boxed{a < b = c+d} \]",
    ],
)
def test_every_layout_gives_the_same_links(links, text):
    assert squeezed(links(text)) == ["a<b", "b=c+d"]


@pytest.mark.parametrize(
    "body",
    [
        r"a &< b \\ -c &= d",
        r"a &< b, \\ &-c = d",
        r"a &< b & -c &= d",
        r"a < b, \qquad -c = d",
        r"a < b \quad\text{and}\quad -c = d",
        r"a < b \text{ and } -c = d",
    ],
)
def test_independent_formulas_are_not_chained(links, body):
    assert squeezed(links(display(body))) == ["a<b", "-c=d"]


@pytest.mark.parametrize(
    "side",
    [
        r"\Pr[X\ge1]+\sum_{i=1}^n\{x<1\}",
        r"\begin{cases}1&x<0\\2&\text{if}x\ge0\end{cases}",
        r"\max_{x\in(0,1]}\left|x\right|+\big<x,y\big>",
        r"\text{Reg}(T)+0.5\text{KL}(p,q)",
    ],
)
def test_relations_within_a_term_are_no_links(links, side):
    assert squeezed(links(display(f"a &= {side}"))) == [f"a={side}"]


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (r"a &= \left( b \right. \\ &\quad \left. + c \right)", [r"a=\left(b+c\right)"]),
        (r"a &= b & c &= d \\ &= e & &= f", ["a=b", "b=e", "c=d", "d=f"]),
        (r"a &= b \\ &- c < d", ["a=b-c", "b-c<d"]),
        (r"0 < x < 1 \implies a < b < c", [r"0<x<1\impliesa<b", r"0<x<1\impliesb<c"]),
        (r"R := a < b", ["a<b"]),
        (r"a &< b \\ &\quad (\sum_{i=1}^n x^\star)", [r"a<b(\sum_{i=1}^nx^\star)"]),
        (r"a < 2 \text{ Var}(X)", [r"a<2\text{Var}(X)"]),
        (r"a &< b && \text{since } x \le 1 \\ &< c && \text{for the last term}", ["a<b", "b<c"]),
        (r"a < .5 \text{ a.s.}", ["a<.5"]),
        (r"R \overset{\text{def}}{=} a < b", ["a<b"]),
        (r"a \approx b < c", ["that relation has no meaning that can be checked", "b<c"]),
    ],
)
def test_other_shapes(links, body, expected):
    assert squeezed(links(display(body))) == expected


@pytest.mark.parametrize(
    ("body", "condition"),
    [
        (r"2t < t^2, \quad \forall t \ge 3.", r"\forall t\ge3"),
        (r"2t < t^2 \text{ for all $t \ge 3$}", r"\forall t\ge3"),
        (r"\forall t \ge 3, \quad 2t &< t^2", r"\forall t\ge3"),
        (r"\forall t \ge 3: 2t < t^2", r"\forall t\ge3"),
        (r"2t < t^2 \\ \text{if } t \ge 3 \text{ and } t < 9", r"t\ge3,t<9"),
        (r"2t < t^2 \quad \text{holds for } t \ge 3", r"\forall t\ge3"),
        (r"2t < t^2 \quad \text{so long as } t \ge 3", r"t\ge3"),
        (r"2t < t^2, \qquad t \ge 3", r"t\ge3"),
        (r"2t < t^2 \qquad (t \ge 3)", r"t\ge3"),
        (r"2t < t^2 \qquad t = 3, \dots, T", r"t=3,\dots,T"),
    ],
)
def test_a_condition_is_no_link(links, body, condition):
    [link] = links(display(body))
    assert link.latex == "2t < t^2"
    assert [each.replace(" ", "") for each in link.conditions] == [condition.replace(" ", "")]


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (r"a < b \quad \text{with probability } 1 - \delta", "qualifies"),
        (r"a < b \quad \text{or} \quad c < d", "qualifies"),
        (r"a &< 1 \quad \text{if } x < 0 \\ &< 2 \quad \text{if } x > 0", "different conditions"),
        (r"X < b \quad \text{in expectation}", "qualifies"),
        (r"X < b \quad \text{on the good event}", "qualifies"),
        (r"X < b \quad \text{conditioned on } Y > 0", "qualifies"),
        (r"a < b \quad \text{except when } a = 0", "qualifies"),
        (r"a < b \quad \text{iff } a < 0", "qualifies"),
        (r"a < b \quad \text{at } a = 0", "qualifies"),
        (r"0 < a, b < 1", "ambiguous"),
        (r"&a < b \\ &-c < d", "ambiguous"),
        (r"a &< b - \\ &- c", "ambiguous"),
        (r"a + b", "no relation"),
        (r"R := a", "only defines R"),
    ],
)
def test_what_a_link_cannot_say_is_refused(links, body, cause):
    [link] = links(display(body))
    assert cause in link.fault


def test_a_link_is_named_and_placed_by_its_sign(links):
    found = links(display("\na\n&\\le b \\\\\n&= c\n+ d \\leq\ne"))
    named = [(each.name, each.place.line) for each in found]
    assert named == [("the first ≤", 3), ("the =", 4), ("the second ≤", 5)]
