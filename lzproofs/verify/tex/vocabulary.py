"""What LaTeX's commands, and the words of a formula, stand for."""


def _inverted(spellings: dict[str, str]) -> dict[str, str]:
    return {form: plain for plain, forms in spellings.items() for form in forms.split()}


GREEK = {
    *"alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho".split(),  # noqa: SIM905
    *"sigma tau upsilon phi chi psi omega ell Gamma Delta Theta Lambda Xi Pi Sigma".split(),  # noqa: SIM905
    *"Upsilon Phi Psi Omega".split(),  # noqa: SIM905
}
SIGNS = _inverted(
    {
        "<": r"< \lt",
        ">": r"> \gt",
        "<=": r"<= ≤ ⩽ \le \leq \leqslant \leqq",
        ">=": r">= ≥ ⩾ \ge \geq \geqslant \geqq",
        "==": r"= == \equiv",
        "!=": r"!= ≠ \ne \neq",
        ":=": r":= ≔ ≜ \coloneqq \coloneq \triangleq \doteq \defeq",
        "=:": r"=: \eqqcolon",
        "<~": r"<~ ≲ \lesssim",
        ">~": r">~ ≳ \gtrsim",
        "≍": r"≍ \asymp",
        "⪯": r"⪯ \preceq \preccurlyeq",
        "⪰": r"⪰ \succeq \succcurlyeq",
        "≺": r"≺ \prec",
        "≻": r"≻ \succ",
        "~": r"∼ \sim",
        "in": r"∈ \in",
        "notin": r"∉ \notin",
        "->": r"-> → \to \rightarrow \longrightarrow",
        "↓": r"\downarrow \searrow",
        "↑": r"\uparrow \nearrow",
        "+": "+",
        "-": "- − –",
        "*": r"* ∗ \ast \star",
        "·": r"· ⋅ \cdot \cdotp",
        "×": r"× \times",
        "⊙": r"⊙ \odot \circ",
        "/": r"/ \div \slash",
        "∧": r"∧ \wedge",
        "∨": r"∨ \vee",
        "!": "!",
        "'": r"' ′ \prime",
        ",": ", ;",
        ".": ".",
        ":": r": \colon",
        "∣": r"∣ \mid",
        "∥": r"\parallel",
        "...": r"... … ⋯ \dots \ldots \cdots \dotsc \dotsb \dotsm",
        "⊤": r"⊤ ᵀ \top \intercal",
        "⊥": r"\perp \Perp \indep",
        "∖": r"\setminus \backslash \smallsetminus",
        "∩": r"\cap",
        "∪": r"\cup",
        "⋃": r"\bigcup",
        "⋂": r"\bigcap",
        "oo": r"∞ \infty",
        "∂": r"∂ \partial",
        "and": r"\land",
        "or": r"\lor",
        "not": r"¬ \neg \lnot",
        "implies": r"=> ⇒ ⟹ \implies \Rightarrow \Longrightarrow",
        "iff": r"⇔ \iff \Leftrightarrow \Longleftrightarrow",
        "for": r"∀ \forall",
        "exists": r"∃ \exists",
        "mod": r"\bmod",
        "over": r"\over",
        "choose": r"\choose",
    }
)
RELATIONS = {"<", ">", "<=", ">=", "==", "!=", ":=", "=:", "<~", ">~", "≍", "⪯", "⪰", "≺", "≻"}
RELATIONS |= {"~", "in", "notin", "->", "↓", "↑", "⊥"}
OPENING = _inverted(
    {"(": r"( \lparen", "[": r"[ \lbrack", "⦃": r"\{ \lbrace", "⟨": r"⟨ \langle", "{": "{"}
    | {"⌊": r"⌊ \lfloor", "⌈": r"⌈ \lceil", "⟦": r"\llbracket"}
)
CLOSING = _inverted(
    {")": r") \rparen", "]": r"] \rbrack", "⦄": r"\} \rbrace", "⟩": r"⟩ \rangle", "}": "}"}
    | {"⌋": r"⌋ \rfloor", "⌉": r"⌉ \rceil", "⟧": r"\rrbracket"}
)
PAIRS = ("()", "[]", "(]", "[)", "⦃⦄", "⟨⟩", "{}", "⌊⌋", "⌈⌉", "⟦⟧")
BRACKETS = ("()", "[]", "⦃⦄")  # those that only group
BARS = _inverted({"|": r"| \vert \lvert \rvert", "‖": r"‖ \| \Vert \lVert \rVert"})
DELIMITED = {r"\norm": "‖‖", r"\abs": "||", r"\floor": "⌊⌋", r"\ceil": "⌈⌉"}
STACKS = _inverted(
    {"frac": r"\frac \dfrac \tfrac \cfrac \nicefrac \sfrac", "binom": r"\binom \dbinom \tbinom"}
)
ACCENTS = _inverted(
    {"hat": r"\hat \widehat", "bar": r"\bar \overline \widebar", "tilde": r"\tilde \widetilde"}
    | {"dot": r"\dot", "check": r"\check", "under": r"\underline", "grad": r"\nabla"}
)
FONTS = _inverted(
    {
        "bf": r"\mathbf \boldsymbol \bm \pmb \vec \Vec \bf \textbf \mathbold",
        "cal": r"\mathcal \mathscr \cal \mathfrak",
        "bb": r"\mathbb \mathds \mathbbm \Bbb \mathbbold",
        "rm": r"\mathrm \operatorname \mathsf \mathit \mathtt \rm \sf \it",
    }
)
SWITCHES = (r"\bf", r"\cal", r"\rm", r"\sf", r"\it")  # fonts that hold to the end of the group
TEXTS = (r"\text", r"\textrm", r"\textnormal", r"\textit", r"\textsf", r"\textup", r"\texttt")
TEXTS += (r"\mbox", r"\hbox", r"\textsc")  # type: ignore[assignment]
SHORTHANDS = {rf"\{each}": ("bb", each) for each in "EPRNZ"} | {r"\eps": ("", "epsilon")}
SHORTHANDS |= {"𝔼": ("bb", "E"), "ℙ": ("bb", "P"), "ℝ": ("bb", "R"), "ℕ": ("bb", "N")}
SHORTHANDS |= {"ℤ": ("bb", "Z"), "ℓ": ("", "ell"), r"\varepsilon": ("", "epsilon")}
SHORTHANDS |= {rf"\var{each}": ("var", each) for each in GREEK - {"epsilon"}}

THIN, WIDE, ROW = 1, 2, 3  # the space before a token
SPACES = dict.fromkeys((r"\,", r"\;", r"\:", r"\>", "\\ ", "\\\n", "~", r"\enspace"), THIN)
SPACES |= {r"\enskip": THIN, r"\thinspace": THIN, r"\quad": WIDE, r"\qquad": WIDE, r"\hfill": WIDE}
SILENT = {r"\!", "$", r"\(", r"\)", r"\[", r"\]", r"\displaystyle", r"\textstyle", r"\scriptstyle"}
SILENT |= {r"\limits", r"\nolimits", r"\nonumber", r"\notag", r"\qedhere", r"\allowbreak", r"\/"}
SILENT |= {r"\mathstrut", r"\strut", r"\relax", r"\small", r"\displaybreak", "\ufeff", "\u200b"}
SILENT |= {r"\mathop", r"\mathrel", r"\mathbin", r"\mathord", r"\mathopen", r"\mathclose"}
SILENT |= {r"\ensuremath", r"\boxed", r"\smash", r"\mathclap", r"\lefteqn", r"\negthinspace"}
SILENT |= {r"\qty", r"\scriptscriptstyle", r"\normalfont", r"\footnotesize"}
DISCARDED = {r"\label", r"\tag", r"\hspace", r"\vspace", r"\phantom", r"\vphantom", r"\hphantom"}
DISCARDED |= {r"\color", r"\textcolor", r"\mspace", r"\eqref", r"\ref", r"\cref", r"\autoref"}
DISPLAYS = {"equation", "align", "aligned", "split", "gather", "gathered", "multline", "eqnarray"}
DISPLAYS |= {"displaymath", "math", "multlined", "flalign"}
UNCHECKABLE = {
    **dict.fromkeys((r"\approx", r"\simeq", r"\ll", r"\gg", r"\propto"), "has no exact meaning"),
    **dict.fromkeys((r"\pm", r"\mp"), "stands for two formulas, so give each one"),
    **dict.fromkeys((r"\subset", r"\subseteq", r"\emptyset"), "speaks of sets"),
    **dict.fromkeys((r"\arg", r"\argmax", r"\argmin"), "need not be unique"),
    **dict.fromkeys((r"\limsup", r"\liminf", r"\otimes", r"\iint"), "is not in the language"),
}

NO_GRADIENT = "a gradient cannot be checked, unless a line defines it, as in \\nabla f(x) = Ax"

FUNCTIONS = _inverted(
    {"log": "log ln", "exp": "exp", "sign": "sign sgn", "sqrt": "sqrt", "abs": "abs"}
    | {"asin": "arcsin asin", "acos": "arccos acos", "atan": "arctan atan"}
    | {"asinh": "arcsinh arsinh asinh", "acosh": "arccosh arcosh acosh"}
    | {"atanh": "arctanh artanh atanh", "trace": "tr Tr trace Trace", "det": "det"}
    | {"diag": "diag Diag", "span": "sp span", "softmax": "softmax", "entropy": "entropy"}
    | {each: each for each in ("sin", "cos", "tan", "sinh", "cosh", "tanh", "floor", "ceil")}
)
OPERATORS = ("sum", "prod", "int", "lim", "max", "min", "sup", "inf")
MOMENTS = _inverted({"E": "E", "Pr": "Pr P Prob", "Var": "Var var V", "Cov": "Cov cov"})
DIVERGENCES = _inverted({"KL": "KL kl DKL Dkl dKL", "TV": "TV tv dTV DTV deltaTV"})
LAWS = _inverted(
    {"Bernoulli": "Bernoulli Ber Bern", "Binomial": "Binomial Bin Binom", "Beta": "Beta"}
    | {"Poisson": "Poisson Poi Pois", "Geometric": "Geometric Geom Geo", "Normal": "Normal N"}
    | {"Uniform": "Uniform Unif U", "Exponential": "Exponential Exp"}
)
PHRASES = {  # longest first
    r"if and only if|iff": "iff",
    r"for some|there (exists?|is)( an?)?": "exists",
    r"for( all| every| each| any)?": "for",
    r"such that|s\.t\.|then": ":",
    r"if|when(ever)?|provided( that)?|as long as": "if",
    r"otherwise|else|o\.w\.?|o/w": "otherwise",
    r"(with prob(ability|\.)|w\.p\.)( at least| no less than)?": "probably",
    r"where|with|as": "where",
    r"i\.?i\.?d\.?": "iid",
    r"indep(endent|\.)": "independent",
    r"a\.s\.|almost surely|are|is|we have": "",
}
KEYWORDS = {"and", "or", "not", "implies", "in", *PHRASES.values()} - {"", ":"}
