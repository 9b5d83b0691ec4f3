"""The words with which each language names a secret, links it to its value and asks for it."""

import re
from collections.abc import Iterable
from dataclasses import dataclass


@dataclass(frozen=True, slots=True, kw_only=True)
class Language:
    """One language's words for secrets.

    `passwords` and `codes` are names in lower case, between commas. The other texts are regular expressions.
    """

    passwords: str
    codes: str
    """PINs, card security codes and one-time codes."""
    ending: str = ""
    """What inflection adds to a name."""
    of: str = "(?!)"
    """Starts what the secret is for: "de" in "la contraseña de mi correo"."""
    copula: str = "(?!)"
    changed: str = "(?!)"
    """The verb of "I changed my password to"."""
    to: str = "(?!)"
    asks_before: str = "(?!)"
    """Asks for a secret that is named after it."""
    asks_after: str = "(?!)"
    omits_copula: bool = False
    joins_words: bool = False
    """A particle or a value may follow a word without a space."""

    @property
    def password_names(self) -> tuple[str, ...]:
        return tuple(self.passwords.split(", "))

    @property
    def code_names(self) -> tuple[str, ...]:
        return ("pin", *self.codes.split(", "))

    def pattern_of(self, names: Iterable[str]) -> str:
        """Match any of the names in any inflection. A short name in Latin letters must start a word."""
        spelled = (
            ("(?<![a-z])" if len(name) < 6 and name[0].isascii() else "") + re.escape(name).replace(r"\ ", "[ -]")
            for name in sorted(names, key=len, reverse=True)
        )
        return rf"(?<!\b1)(?:{'|'.join(spelled)})(?:{self.ending})?"


ENGLISH = Language(
    passwords="password, passwd, passphrase, pass phrase, passcode, pwd",
    codes="pin code, pin number, cvv, cvv2, cvc, otp, otp code, security code, verification code, one time code, "
    "one-time code, authentication code, authenticator code, 2fa code, mfa code, two-factor code, sms code, "
    "login code, sign-in code, recovery code, backup code",
    of="for|to|on|of|at|from",
    asks_before=r"what(?:['’]?s| is| was| are| will| should| would you like| do you want)|(?:re-?)?(?:enter|type)"
    r"|provide|input|paste|send|share|confirm|verify|repeat|say|state|(?:give|tell|read) (?:me|us|out)|key in"
    r"|choose|pick|(?:i|we)(?:['’](?:ll|d)| will| also| just)* need|(?:i|we|you) (?:have|get|know|remember)"
    r"|(?:me|us) (?:know|have)|reply with",
)

OTHERS = (
    Language(
        passwords="contraseña, contrasena, clave de acceso, clave secreta, clave del wifi, "
        "mi clave, tu clave, su clave",
        codes="nip, código pin, código de verificación, código de seguridad, codigo de verificacion",
        ending=" nueva| actual",
        of="del?|para|en",
        copula="es|era|será|sería",
        changed="cambi",
        to="a|por",
        asks_before=r"cu[aá]l (?:es|era|será)|d[ií]game|d[ia]me|deme|(?:decir|dar)me|introdu\w+|ingres\w+|escrib\w+"
        r"|ind[ií][cq]\w+|proporcion\w+|confirm\w+|necesito",
    ),
    Language(
        passwords="senha, palavra-passe, palavra passe",
        codes="código pin, código de verificação, código de segurança",
        ending=" nova| atual",
        of="d[eoa]|para|n[oa]",
        copula="é|eh|era|será",
        changed="mud[eo]|alter[eo]|tro[cq]",
        to="para|pra",
        asks_before=r"qual|digit\w+|inform[ea]r?|ins[ie]r\w+|introduz\w+|di(?:ga|zer)|confirm\w+|preciso|me pass\w+",
    ),
    Language(
        passwords="mot de passe, mdp",
        codes="code pin, code secret, code confidentiel, code de vérification, code de sécurité, cryptogramme",
        ending=" actuel| wi-?fi",
        of="d[eu]|pour|sur",
        copula="est|c['’]est|était|sera",
        changed="chang[ée]|remplac",
        to="en|par",
        asks_before=r"quel (?:est|était)|c['’]est quoi|entre[rz]?|saisi\w+|indique\w?|donne[rz]?|tape[rz]?"
        r"|confirme\w?|communique\w?",
    ),
    Language(
        passwords="passwort, kennwort",
        codes="geheimzahl, pin-code, pin-nummer, bestätigungscode, sicherheitscode, verifizierungscode",
        of="für|fürs|vo[nm]|zu[mr]?|bei|de[sr]",
        copula="ist|lautet|war|heißt",
        changed="änder",
        to="auf|zu|in",
        asks_before=r"wie (?:lautet|ist|heißt)|was ist|gib|geben sie|nenne?n?|sag(?:e|en)?|bestätigen?|brauche",
        asks_after="eingeben|nennen|mitteilen|sagen",
    ),
    Language(
        passwords="password, parola d'ordine, parola d’ordine",
        codes="codice pin, codice segreto, codice di verifica, codice di sicurezza",
        of=r"di|del(?:l[ao])?|per",
        copula="è|e['’]|era|sarà",
        changed="cambiat",
        to="in|con",
        asks_before=r"qual(?: è|['’]è| era)|inseri\w+|dimmi|dammi|mi d[ia]\w*|di(?:gita|rmi)\w*|conferm\w+|forni\w+",
    ),
    Language(
        passwords="wachtwoord, paswoord",
        codes="pincode, verificatiecode, beveiligingscode",
        of="voor|van",
        copula="is|luidt|was",
        changed="wijzig|verander",
        to="naar|in",
        asks_before="wat (?:is|was)|voer|geef|vul|typ|bevestig",
        asks_after="invoeren|geven|doorgeven|invullen",
    ),
    Language(
        passwords="hasło, haslo, hasła",
        codes="kod pin, kod weryfikacyjny, kod bezpieczeństwa",
        of="do|dla|od",
        copula="to|jest|brzmi",
        changed="zmieni",
        to="na",
        asks_before=r"jaki?e?(?: jest| masz| brzmi)|poda[jć]|wpis[za]ć?|wprowad\w+|potwierd\w+",
    ),
    Language(
        passwords="пароль, пароля",
        codes="пин-код, пин код, пинкод, pin-код, мой пин, ваш пин, мой pin, код подтверждения, код из смс",
        of="от|для|к",
        copula="это|был|будет|такой|теперь",
        changed="[сз]мени|поменя",
        to="на",
        asks_before=r"како[йв]|введи\w*|назови\w*|(?:под)?скажи\w*|укажи\w*|сообщи\w*|напиши\w*|пришли\w*|ввести",
        omits_copula=True,
    ),
    Language(
        passwords="şifre, sifre, parolam, parolan, parolası",
        codes="pin kodu, pin'im, doğrulama kodu, güvenlik kodu",
        ending="n?[iıu]z[iıu]?|[mnsy]?[iıu]|[mn]",
        copula="şu|şudur",
        asks_after=r"ne(?:dir|ydi)?|gir(?:in|iniz|er)?|yaz(?:ın|ar)?|söyle\w*|paylaş(?:ın|ır)|alabilir",
        omits_copula=True,
    ),
    Language(
        passwords="密码, 密碼, 口令",
        codes="pin码, pin碼, 验证码, 驗證碼, 安全码, 安全碼",
        copula="就?是|为|為|(?:改|设|設|设置|設定)(?:成|为|為)了?",
        asks_before="输入|輸入|提供|告诉我|告訴我|确认|確認",
        asks_after="是?(?:什么|什麼|多少|啥)",
        omits_copula=True,
        joins_words=True,
    ),
    Language(
        passwords="パスワード",
        codes="暗証番号, pinコード, 認証コード, 確認コード, セキュリティコード",
        copula="[はがを]、?",
        asks_after="は(?:何|なん|[?？])|を(?:教え|入力|お知らせ|お教え|ご入力)",
        omits_copula=True,
        joins_words=True,
    ),
    Language(
        passwords="비밀번호, 비밀 번호, 비번, 패스워드, 암호",
        codes="핀번호, 핀 번호, pin 번호, 인증번호, 인증 번호, 인증 코드, 보안 코드",
        copula="[은는이가을를]",
        asks_after="[은는이가을를]? ?(?:좀 )?(?:무엇|뭐|뭔|어떻게 되|알려|입력|말씀)",
        omits_copula=True,
        joins_words=True,
    ),
    Language(
        passwords="كلمة المرور, كلمة السر, كلمة مرور, كلمة سر, الباسورد, باسورد",
        codes="الرقم السري, رقمي السري, رقمك السري, الرمز السري, رمز التحقق, رمز الأمان",
        ending="[يك]?(?: الخاصة? ب[يك]| الجديدة?)?",
        of="ل",
        copula="هي|هو",
        asks_before="ما(?: ?ه[يو])?|[أا]دخل|إدخال|اكتب|أعطني",
        omits_copula=True,
    ),
    Language(
        passwords="पासवर्ड",
        codes="पिन, ओटीपी, सत्यापन कोड, मेरा pin",
        copula="है",
        asks_after=r"क्या|बता\S*|दर्ज|डाल\S*|लिख\S*",
        omits_copula=True,
    ),
)
LANGUAGES = (ENGLISH, *OTHERS)
