import pytest

from lzproofs.verify.papers.paper import Paper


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
        display(r"a &< b & \text{(using $e^x > x$ for $x > 0$)} \\ &= c+d &&", "flalign"),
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
        (r"0 < a, b < 1 \implies ab < 1", [r"0<a,b<1\impliesab<1"]),
        (r"a < b && \because x < 1", ["a<b"]),
        (r"a < b \tag{with Lemma 2}", ["a<b"]),
        (r"0 < a, b < 1", [r"0<a\text{and}0<b", "a,b<1"]),
        (r"a < 1 \land b < 1", ["a<1", "b<1"]),
        (r"a < b \text{ and } c", [r"a<b\text{and}c"]),
        (r"a < b \quad \text{(Jensen)}, \quad c < d", ["a<b", "c<d"]),
        (r"a < b \quad \text{if } x > 0, \quad b < a \quad \text{if } x < 0", ["a<b", "b<a"]),
        (r"a > 0, b > 0 \implies ab > 0", [r"a>0\text{and}b>0\impliesab>0"]),
        (r"a < 0 \implies b < 0 \text{ and } c < 0", [r"a<0\impliesb<0", r"a<0\impliesc<0"]),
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
        (r"2t < t^2 \tag{if $t \ge 3$}", r"t\ge3"),
        (r"2t < t^2 \quad \text{($t \ge 3$)}", r"t\ge3"),
        (r"\text{(if $t \ge 3$)} \quad 2t < t^2", r"t\ge3"),
        (r"2t < t^2 \quad \text{by Jensen} \quad \forall t \ge 3", r"\forall t\ge3"),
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
        (r"c < a, b < 1", "ambiguous"),
        (r"a < b \quad \forall a > 0, \qquad b^2 < a + 1", "a further claim"),
        (r"a < b \quad \text{by Jensen} + 1", "follows a remark"),
        (r"a &< b \\ &\quad \text{error term}", "may change"),
        (r"a < b \quad \text{in the unit interval}", "may change"),
        (r"a < b \quad \text{(in the convex case)}", "may change"),
        (r"a < b + 1 \text{ times the constant}", "may change"),
        (r"a = b \quad (\text{mod } n)", "may change"),
        (r"a = b \quad \text{mod } n", "may change"),
        (r"a < b \quad \text{if } a > 0 \text{ (and } b > 0)", "ambiguous"),
        (r"a < b \quad \text{Eventually}", "qualifies"),
        (r"a < b \quad \text{by Jensen, if } a > 0", "qualifies"),
        (r"a < b \quad \text{by Jensen for } a > 0", "qualifies"),
        (r"a < b \quad \text{(Lemma 2 when $\eta \le 1$)}", "qualifies"),
        (r"a < b \quad \text{by Lemma 2 with probability } 1 - \delta", "qualifies"),
        (r"a \overset{\text{w.h.p.}}{<} b", "qualifies"),
        (r"a < b \lor c < d", "qualifies"),
        (r"a < b \quad (a + b < 1)", "a condition or a reason"),
        (r"a < b \implies c < d, \quad e < f", "the arrow may reach"),
        (r"&a < b \\ &-c < d", "ambiguous"),
        (r"a &< b - \\ &- c", "ambiguous"),
        (r"a + b", "no relation"),
        (r"R := a", "only defines R"),
    ],
)
def test_what_a_link_cannot_say_is_refused(links, body, cause):
    [link] = links(display(body))
    assert cause in link.fault


@pytest.mark.parametrize(
    "reason",
    [
        "Cauchy--Schwarz",
        r"(H\"older's inequality)",
        "(AM-GM)",
        "(ii)",
        "(3) and (4)",
        "rearranging",
        "tower rule",
        "$f$ is convex",
        "($L$-smoothness)",
        "linearity of expectation",
        "(def. of $x$)",
        "since the weights sum up to 1",
        r"($\mathrm{Var}(X) \ge 0$ and $x > 0$)",
        r"(Lemma~\ref{x})",
    ],
)
def test_a_plain_justification_is_dropped(links, reason):
    found = links(display(rf"a &< b && \text{{{reason}}} \\ &< c"))
    assert squeezed(found) == ["a<b", "b<c"]
    assert not found[0].conditions


@pytest.mark.parametrize(
    ("mark", "condition", "hypotheses"),
    [
        ("x: real", r"x \in \mathbb{R}^+", ["x > 0"]),
        ("x: real", r"x \in \mathbb{N}", ["x == floor(x)", "x > 0"]),
        ("x: int >= 0", r"x \in \mathbb{N}", ["x >= 0"]),
        ("x: real; y: real", "0 < x, y < 1", ["0 < x < 1", "0 < y < 1"]),
    ],
)
def test_a_range_is_kept_whole(paper, mark, condition, hypotheses):
    text = f"% lzproofs: {mark}\n" + display(rf"2x \le x^2 \quad \forall {condition}")
    [claim] = Paper(paper(text)).claims
    assert list(claim.checks().whole.where) == [*mark.split("; "), *hypotheses]


def test_a_signed_set_is_never_taken_for_a_type(paper):
    text = "% lzproofs: x: real\n" + display(r"2x < x \quad \forall x \in \mathbb{R}^-")
    assert Paper(paper(text)).claims[0].unread


def test_a_list_must_go_up_by_one_throughout(paper):
    text = "% lzproofs: n: int\n" + display(r"n < 2^n \quad \text{for } n = 1, 2, 4, \dots")
    assert "go up by one" in Paper(paper(text)).claims[0].unread


def test_a_link_is_named_and_placed_by_its_sign(links):
    found = links(display("\na\n&\\le b \\\\\n&= c\n+ d \\leq\ne"))
    named = [(each.name, each.place.line) for each in found]
    assert named == [("the first ≤", 3), ("the =", 4), ("the second ≤", 5)]
