"""Ordinary words that stand where a password could: "weak" in "my password is weak", or "sorry" as an answer."""

import re

PLAIN_WORD = re.compile(r"(?:[^\W\d_][^\W\d_A-Z]*(?:[-'’/][^\W\d_]+)*|[A-Z]+)[!?)]*")
DESCRIBES_A_PASSWORD = re.compile(
    r"[a-z-]+(?:ed|ing|ble|less|ful|ous|ive|[^i]ly)|(?:in|un)?(?:correct|valid|secure|safe|known)|wrong|right|weak|strong|long"
    r"|short|simple|easy|hard|complex|good|bad|fine|ok|okay|old|new|gone|lost|stolen|forgotten|broken|reset|set|empty"
    r"|blank|secret|private|unique|random|different|similar|same|here|there|below|above|what|not|mine|optional"
    r"|mandatory|necessary|important|terrible|better|stronger|longer|due|out|it|this|that|case-sensitive"
    r"|(?:sha|aes|md|argon|pbkdf|bcrypt|scrypt|base|utf)-?\d{0,3}(?:-[a-z]+)?"
    r"|1password|bitwarden|lastpass|keepass\w*|dashlane|keychain",
    re.IGNORECASE,
)
NOT_IN_A_PASSPHRASE = re.compile(
    r"\b(?:\w+(?:ed|ing|ly)|an?|the|my|your|our|their|his|her|i|you|we|it|is|not|no|too|very|so|to|on|in|at|of|for|as"
    r"|with|and|or|but|than|that|this|now|again|still|just|also|always|never|characters?|letters|digits|words|numbers)\b"
)
# Participles and adjectives by their endings, then by their stems: Romance languages, German and Dutch, Polish.
DESCRIBES_IN_OTHER_LANGUAGES = re.compile(
    r"\w+(?:[ai]d[ao]|[aiu]t[ao]|bile|vel|mente?|ante?|ente?|lich|ig|bar|lijk|iert|[aeo]n[ey]|[bdłt]e)"
    r"|(?:ge|ver|abge|zurückge)\w+(?:t|d|en)"
    r"|(?:in|un|on|nie)?(?:segur|sicur|corr?e[ct]|korrekt|sicher|veilig|juist|bekannt|bekend|secret|segret)\w{0,3}"
    r"|debil|debole|fraca|forte?|fuerte|facile?|dificil|difficile|larga|longa|lunga|c[ou]rta|court|nueva|nova|nuova"
    r"|nouveau|mala|buena|boa|bon|mauvais|faux|perdu|simples|semplice|mism[ao]|mesma|stessa|otra|outra|pareil|vide"
    r"|(?:obliga|obriga|obbliga|neces|requi|person|priv|confiden)\w+|falsch|schwach|stark|lang|kurz|neu|alt|leer|weg"
    r"|gut|schlecht|geheim|einfach|gleich|anders|fout|zwak|sterk|kort|nieuw|oud|leeg|goed|kwijt|hetzelfde|dobre|nowe"
    r"|stare|silne|tajne|inne|pflicht",
    re.IGNORECASE,
)
# What people say in one word when they do not give what was asked for.
REPLIES = re.compile(
    r"(?:no+|nope|nah|never|nevermind|none|nothing|null|yes+|yeah|yep|yup|sure|alright|maybe|perhaps|sorry|thanks|thx"
    r"|please|hello|hi|hey|bye|goodbye|why|huh|hm+|u+[hm]+|o+h+|oo+ps|wait|later|tomorrow|soon|stop|cancel|skip|pass"
    r"|quit|exit|back|next|continue|help|agent|human|operator|support|representative|menu|done|sent|ready|great|cool"
    r"|perfect|awesome|nice|dunno|idk|forgot|forget|unsure|confidential|personal|classified|hidden|somewhere|nowhere"
    r"|elsewhere|default|usual|again|whatever|pardon|scam|guess|lol|lmao|(?:ha)+|ugh|wow|damn|both|neither|either"
    r"|nein|danke|warum|hallo|bitte|niemals|nada|nunca|gracias|hola|vale|claro|espera|ayuda|cancelar|nao|obrigad[ao]"
    r"|esqueci|olvide|merci|bonjour|jamais|pourquoi|oublie|annuler|grazie|ciao|certo|aspetta|nooit|waarom|bedankt"
    r"|nigdy|dlaczego|unuttum|bilmiyorum|evet|hayir|tamam|neden|nahi|nahin)",
    re.IGNORECASE,
)


def is_ordinary(word: str) -> bool:
    """Whether a word is likelier to be a reply, or a remark about a password, than the password."""
    return any(each.fullmatch(word) for each in (DESCRIBES_A_PASSWORD, DESCRIBES_IN_OTHER_LANGUAGES, REPLIES))
