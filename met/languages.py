"""Language codes and names. Any other language works too, under the name it is given."""

import re

NAMES = {
    "ar": "Arabic", "as": "Assamese", "az": "Azerbaijani", "bn": "Bengali", "ca": "Catalan", "cs": "Czech",
    "da": "Danish", "de": "German", "el": "Greek", "en": "English", "es": "Spanish", "et": "Estonian",
    "eu": "Basque", "fa": "Persian", "fi": "Finnish", "fr": "French", "ga": "Irish", "gu": "Gujarati",
    "hi": "Hindi", "hu": "Hungarian", "hy": "Armenian", "id": "Indonesian", "it": "Italian", "ka": "Georgian",
    "kn": "Kannada", "ko": "Korean", "lt": "Lithuanian", "ml": "Malayalam", "mn": "Mongolian", "mr": "Marathi",
    "ne": "Nepali", "nl": "Dutch", "no": "Norwegian", "or": "Odia", "pa": "Punjabi", "pl": "Polish",
    "pt": "Portuguese", "ro": "Romanian", "ru": "Russian", "si": "Sinhala", "sr": "Serbian", "sv": "Swedish",
    "ta": "Tamil", "te": "Telugu", "tr": "Turkish", "ur": "Urdu",
}  # fmt: skip
_CODES = {name.lower(): code for code, name in NAMES.items()} | {
    "bangla": "bn", "oriya": "or", "aze": "az", "ben": "bn", "ces": "cs", "deu": "de", "eng": "en", "guj": "gu",
    "hin": "hi", "mar": "mr", "mon": "mn", "ori": "or", "ory": "or", "tam": "ta", "tur": "tr",
}  # fmt: skip


def language_code(language: str) -> str:
    """`ta` for `ta`, `Tamil`, `tam` or `ta-IN`; an unknown language in lower case."""
    given = language.strip().lower()
    base = re.split("[-_]", given)[0]
    return base if base in NAMES else _CODES.get(base, given)


def language_name(code: str) -> str:
    return NAMES.get(code, code)


def language_named_by(key: str) -> str | None:
    """The language that a campaign's key begins with, as in `ta` or `hindi-news`."""
    code = language_code(re.split(r"[.\s]", key)[0])
    return code if code in NAMES else None
