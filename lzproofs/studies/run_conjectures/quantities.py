"""The quantities of a run that a conjecture may name."""

# Each quantity, and its other names.
NAMES = {
    "T": "t steps",
    "order": "k K",
    "actions": "A n_actions num_actions",
    "responses": "X n_responses num_responses",
    "states": "",
    "floor": "epsilon",
    "gain": "rho",
    "span": "sp",
    "S": "",
    "H": "horizon",
    "bonus": "",
    "delta": "",
    "ties": "",
    "U": "",
    "phrases": "u",
    "pairs": "",
    "invalid_steps": "invalid",
    "reward": "",
    "regret": "R R_T",
}
OUTCOMES = {"U", "phrases", "pairs", "invalid_steps", "reward", "regret"}  # these vary by seed
COUNTS = {
    "T",
    "order",
    "actions",
    "responses",
    "states",
    "ties",
    "phrases",
    "pairs",
    "invalid_steps",
}
# The search chooses these, so `T := 100` fixes one. The rest are found from a run or its world.
CHOSEN = {"T", "order", "actions", "responses", "states", "floor", "H", "bonus", "delta", "ties"}
SETTINGS = {"H": "horizon", "bonus": "bonus", "delta": "delta", "ties": "ties"}
MEANINGS = {alias: name for name, others in NAMES.items() for alias in (name, *others.split())}
