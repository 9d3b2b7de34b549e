"""How journals print numbers, intervals and p-values. Every pattern reads `plain` text."""

import re

from extraction.numerals import plain_operator

_PLAIN = (
    dict.fromkeys("−–—‐‑‒―﹣－", "-")
    | dict.fromkeys("\u00a0\u2002\u2003\u2005\u2006\u2007\u2008\u2009\u200a\u202f\n\t", " ")
    | dict(zip("（）［］{}，；：＝＜＞％⩽⩾≦≧’∼～", "()[][],;:=<>%≤≥≤≥'~~", strict=True))
)
_LOOKALIKE = re.compile(f"[{re.escape(''.join(_PLAIN))}]")
_RAISED_POINT = re.compile(r"[·•∙⋅‧](?=[0-9])")
# After decimals, as in 0.74¹² or 0.74^12,13, raised digits cite and are no power. They become a note's sign.
_RAISED_CITATION = re.compile(r"(?P<decimals>\.[0-9]{1,9}+)(?P<mark>[⁰¹²³⁴-⁹]{1,3}|\^[0-9]{1,3}[,-][0-9]{1,3})")


def plain(text: str) -> str:
    """One dash, one space and one decimal point, character for character, so that offsets hold."""
    if text.isascii() and "{" not in text and "\n" not in text and "^" not in text:
        return text
    text = _RAISED_POINT.sub(".", _LOOKALIKE.sub(lambda sign: _PLAIN[sign[0]], text))
    return _RAISED_CITATION.sub(lambda cited: cited["decimals"] + "*" * len(cited["mark"]), text)


SIGN = r"(?:[-+] ?)?[£$€]?"  # - 7.0, -£133
NUMBER_END = r"(?![0-9⁰¹²³⁴⁵⁶⁷⁸⁹]|\.[0-9]| ?[x×] ?10|[eE]-[0-9])"
NOTE_MARK = r"(?: ?(?:[*†‡§¶#‖∥]{1,4}|\^[\w*†‡§¶#](?:,[a-z]\b){0,3})){0,2}+"  # 0.74^a, 0.74**
UNIT_WORD = (
    r"(?:%(?:[- ]points?)?|percent(?:age[- ]points?)?|pp|points?|units?|fold|letters?|bpm|beats|lbs?|[mk]?cal"
    r"|ms(?:ec)?|s(?:ec(?:ond)?s?)?"
    r"|min(?:ute)?s?|h(?:(?:ou)?rs?)?|d(?:ays?)?|w(?:ee)?ks?|mo(?:nth)?s?|y(?:(?:ea)?rs?)?|mm ?Hg|°C?"
    r"|[kcdmµμunp]?(?:g|m|l|L|mol|IU|U|Eq))(?![A-Za-z])[²2]?"
)
UNIT = rf"(?: ?(?:{UNIT_WORD}|[A-Za-z]{{1,9}}(?=/[A-Za-zµμ]))(?: ?/ ?(?:1\.73 ?m[²2]|[A-Za-zµμ]{{1,9}}[²³23]?)){{0,3}})"
_LEVEL = r"(?<![0-9.])[0-9]{2}(?:[.,][0-9]{1,3})?"
_SIDED = r"(?:(?:one|two|1|2)[- ](?:sided|tailed) )"
_INTERVAL_NAME = (
    r"(?:(?<![A-Za-z])(?:[na]?C\.?[Ii]\.?s?|ci|CLs?|Cl|Cr[Ii]s?|IC|HPD|HDI)(?![A-Za-z])"
    r"|(?i:(?:confiden(?:ce|t|tial)|credib(?:le|ility)) (?:intervals?|limits?|bounds?)))"
)
# 95% CI; two-sided 97.5% confidence interval [CI]; CI95%; 95 percent credible interval (95% CrI)
# Its first characters come first, which spares most places a trial of each part.
INTERVAL_LABEL = (
    rf"(?=[0-9aCcHInot])(?P<label>{_SIDED}?(?:(?P<level>{_LEVEL}) ?(?:%[,:]?|per ?cent)?[- ]{{0,2}}{_SIDED}?"
    rf"(?:[A-Za-z]{{4,12}} )??)?{_INTERVAL_NAME}"
    rf"(?: ?[(\[] ?(?:{_LEVEL} ?% ?)?{_INTERVAL_NAME}[)\]])?"
    r"(?(level)|(?:[ _(]?(?P<late_level>(?:9[059]|97\.5))(?: ?%\)?(?! ?to ?[0-9]|-[0-9])|(?=[:=]| [(\[0-9])))?))"
)
LABEL = re.compile(INTERVAL_LABEL)
OPERATOR = r"(?:<=|>=|=<|=>|< ?or ?=|= ?<|= ?>|[<>=≤≥]|less than|greater than)"
# .03; 0,03; 2.1 x 10⁻⁵; 3e-8
P_NUMBER = (
    r"(?P<p>(?P<mantissa>[0-9]{0,2}[.,][0-9]{1,12}+|[0-9](?![.,]?[0-9]))"
    r"(?:(?: ?[x×*] ?10 ?\^?\(?[-⁻] ?|[eE]-)(?P<exponent>[0-9⁰¹²³⁴⁵⁶⁷⁸⁹]{1,3}))?)"
)
# P<.001; p 0.04; P value = 0.2; p for superiority = 0.01
P_VALUE = re.compile(
    r"(?<![A-Za-z0-9])[Pp](?:[- ]?[Vv]alues?)?(?P<purpose>[- _]?(?:\(?for )?[A-Za-z][A-Za-z -]{2,24}?\)?"
    r"(?= ?[<>=≤≥])| \(P\))??"
    rf"{NOTE_MARK}(?: of| was| is|[:,])? {{0,2}}(?P<operator>{OPERATOR})? {{0,2}}(?:(?<=[ <>=≤≥:]){P_NUMBER})"
)
BARE_P_VALUE = re.compile(rf"(?P<operator>{OPERATOR})? ?{P_NUMBER}")
_EXPONENT = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹", "0123456789")


def p_number(found: re.Match[str]) -> float:
    return float(f"{found['mantissa'].replace(',', '.')}e-{(found['exponent'] or '0').translate(_EXPONENT)}")


def p_operator(found: re.Match[str]) -> str:
    printed = found["operator"] or "="
    if printed.replace(" ", "") in ("=<", "=>"):  # "p = <0.001" joins a name to a bound
        return printed[-1] + ("" if " " in printed else "=")
    return plain_operator(printed)
