"""How far OCR's score for a word can be trusted."""

SURE, DOUBTFUL = 0.95, 0.8  # the scores from which a word is called so; below both it is poor


def grade(score: float) -> str:
    if score >= SURE:
        return "sure"
    return "doubtful" if score >= DOUBTFUL else "poor"
