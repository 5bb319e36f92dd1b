import pytest

from lzproofs import InputError
from lzproofs.verify.papers.document import Document


def squeezed(found):
    return [each.fault or each.latex.replace(" ", "") for each in found]


@pytest.mark.parametrize(
    ("preamble", "formula", "printed"),
    [
        (r"\newcommand{\s}[2][T]{\sum_{#2=1}^{#1}}", r"\s t + \s[n]{i}",
         r"\sum_{t=1}^{T}+\sum_{i=1}^{n}"),
        (r"\newcommand*\f{x}\renewcommand{\f}{y}\providecommand{\f}{z}", r"\f", "y"),
        (r"\def\pair(#1,#2){#2-#1}\def\twice#1{#1+#1}", r"\pair(a,{b})\twice c", "{b}-ac+c"),
        (r"\def\f{a}\let\g=\f\def\f{b}", r"\g\f", "ab"),
        (r"\let\t\phi\let\phi\varphi\let\varphi\t", r"\phi\varphi", r"\varphi\phi"),
        (r"\let\oldsum\sum\renewcommand{\sum}{\oldsum\limits}", r"\sum_i", r"\sum\limits_i"),
        (r"\def\f{a}\edef\f{\f b}", r"\f", "ab"),
        (r"\DeclareMathOperator*{\tr}{tr}", r"\tr A", r"\operatorname{tr}A"),
        (r"\DeclarePairedDelimiter\abs{\lvert}{\rvert}", r"\abs*{x}\abs[\big]y",
         r"\left\lvertx\right\rvert\left\lverty\right\rvert"),
        (r"\DeclarePairedDelimiterX\ip[2]{(}{)}{#1,#2}", r"\ip*{a}{b}", r"\left(a,b\right)"),
        (r"\NewDocumentCommand\n{s o m}{#3\IfValueT{#2}{_#2}\IfBooleanT{#1}{!}}",
         r"\n x\n*[2]y", "xy_2!"),
        (r"\makeatletter\def\f{\@ifstar\f@a\f@b}\def\f@a{a}\def\f@b{b}", r"\f*\f", "ab"),
        (r"\newcommand{\f}[1][]{\ifthenelse{\equal{#1}{}}{a}{#1}}", r"\f\f[b]", "ab"),
        (r"\def\d#1{\expandafter\def\csname b#1\endcsname{#1#1}}"
         r"\def\l#1{\ifx\l#1\else\d{#1}\expandafter\l\fi}\l AB\l", r"\bA\bB", "AABB"),
        (r"\newif\iflong\longtrue\iflong\def\f{a}\else\def\f{b}\fi", r"\f", "a"),
        (r"\def\v{0}\ifnum\v=1 \def\f{a}\else\def\f{b}\fi", r"\f", "b"),
        (r"\def\f{a}{\def\f{b}}\begin{proof}\def\f{c}\end{proof}", r"\f", "a"),
        (r"\def\f{a}{\gdef\f{b}}", r"\f", "b"),
        (r"\def\top{a+b}", r"\frac\top2", r"\frac{a+b}{2}"),
        (r"\newcommand{\e}{\ensuremath{x}\xspace}", r"\textcolor{red}{\e}", "x"),
    ],
)  # fmt: skip
def test_macros_are_written_out(links, preamble, formula, printed):
    assert squeezed(links(rf"{preamble} \[ {formula} = 0 \]")) == [f"{printed}=0"]


@pytest.mark.parametrize(
    "text",
    [
        r"\def\be{\begin{equation}}\def\ee{\end{equation}} \be a=b \ee",
        r"\newcommand{\eq}[1]{\begin{align*}#1\end{align*}} \eq{a&=b}",
        r"\newenvironment{eqs}[1]{\begin{equation}\begin{split}#1}{\end{split}\end{equation}}"
        r"\begin{eqs}{a}&=b\end{eqs}",
        r"\def\[#1\]{\begin{align}#1\end{align}} \[a=b\]",
        r"$x$$y$ costs \$5, and $$a=b$$",
        r"\iffalse \[x=1\] \iftrue \[x=2\] \else \fi $\iff$ \else \[a=b\] \fi",
        "\\begin{comment}\n\\[x=1\\]\n\\end{comment} % \\[x=2\\]\n \\[a=b\\]",
        r"\begin{verbatim} \[x=1\] { % \end{verbatim} \verb|$$| \url{a%20b} \[a=b\]",
        r"\excludecomment{old}\begin{old}\[x=1\]\end{old} \[a=b\]",
        r"\begin{document} line\\[2mm] \[a=b\] \end{document} \[x=1\]",
    ],
)
def test_only_printed_displays_are_found(links, text):
    assert squeezed(links(text)) == ["a=b"]


def test_lines_stay_right_through_macros_and_inputs(links):
    main = "\\usepackage{amsmath,own}\n\\input parts/a\n\\include{parts/b.tex}\n\\[ x\n\\LE y \\]"
    files = {
        "own.sty": "\\newcommand{\\LE}{\n\n\\le}\n\\def\\eq#1{\\[#1\\]}\\endinput\\def\\LE{=}",
        "parts/a.tex": "% one\n\\begin{verbatim}\n\n\\end{verbatim}\\\n\\eq{a % five\n = b}",
        "parts/b.tex": "\n\\input{c}",
        "parts/c.tex": "\\[ c < d \\]",
    }
    found = [(str(each.place), each.sign) for each in links(main, files)]
    assert found == [("parts/a.tex:6", "="), ("parts/c.tex:1", "<"), ("paper.tex:5", "≤")]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "latin-1"])
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_a_file_is_read_however_it_was_saved(paper, encoding, ending):
    text = "% lzproofs: x: real\nHölder\n\\[ x = x \\]".replace("\n", ending)
    [display] = Document(paper(text.encode(encoding))).displays
    assert (display.where, display.place.line) == (["x: real"], 3)


def test_a_meaning_that_only_tex_could_tell_is_not_guessed(links):
    text = r"\ifdim\x>1pt \def\c{2}\else\def\c{3}\fi \[ \c = 2 \] \[ a = b \]"
    assert squeezed(links(text)) == [
        r"the meaning of \c rests on a condition that is not read",
        "a=b",
    ]


DOUBLING = "".join(
    rf"\def\m{b}{{\m{a}\m{a}}}"
    for a, b in zip("abcdefghijklmnopqrstuvwxy", "bcdefghijklmnopqrstuvwxyz", strict=True)
)


@pytest.mark.parametrize("definition", [r"\def\mz{\mz}", r"\def\mz{x\mz\mz}", DOUBLING])
def test_an_endless_macro_spoils_only_its_display(links, definition):
    first, second = links(rf"{definition} \[ \mz = 1 \] \[ a = b \]")
    assert "expands without end" in first.fault
    assert second.latex == "a = b"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (r"\def\a{\b}\def\b{\a} \a", "paper.tex:1: .*expands without end"),
        (r"\input{../secret}", "outside the paper's folder"),
        (r"\input{link}", "outside the paper's folder"),
        (r'\input{"|ls"}', "outside the paper's folder"),
        (r"\input{paper}", "inputs itself"),
        ("{" * 300, "nest at most 255"),
        ("x".encode("utf-16"), "not UTF-8"),
    ],
)
def test_a_paper_is_only_data(paper, tmp_path, text, message):
    (tmp_path / "secret.tex").write_text(r"\[a=b\]")
    path = paper(text)
    path.with_name("link.tex").symlink_to(tmp_path / "secret.tex")
    with pytest.raises(InputError, match=message):
        Document(path)


def test_an_open_display_or_brace_stops_no_other(links):
    text = r"\def\f#1{#1} \begin{align} a = b \[ \f{c = d \] \[ e = f \]"
    assert [bool(each.fault) for each in links(text)] == [True, True, False]
