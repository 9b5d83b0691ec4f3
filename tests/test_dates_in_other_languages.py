import subprocess
import sys
from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from recalld.text.dates import find_periods, has_time_expression, with_absolute_dates

WEDNESDAY = datetime(2024, 5, 15, 12, tzinfo=UTC)
NEXT_WEEK, LAST_WEEK = "2024-05-20/2024-05-26", "2024-05-06/2024-05-12"
DATED = [
    ("Mañana{} por la mañana tengo dentista", "2024-05-16"),
    ("tengo examen pasado manana{}", "2024-05-17"),
    ("Llegué hace tres días{}", "2024-05-12"),
    ("Nos casamos hace treinta y dos años{}", "1992"),
    ("Empiezo la semana que viene{}", NEXT_WEEK),
    ("Ich war gestern{} hier", "2024-05-14"),
    ("Ich habe heute Morgen{} verschlafen", "2024-05-15"),
    ("Morgen{} fliege ich nach Wien", "2024-05-16"),
    ("Ich bin vor zwei Wochen{} umgezogen", "2024-04-28/2024-05-04"),
    ("Ich habe nächste Woche Montag{} frei", "2024-05-20"),
    ("Je suis arrivé hier{}", "2024-05-14"),
    ("Je pars apres demain{}", "2024-05-17"),
    ("J’ai déménagé l’année dernière{}", "2023"),
    ("Viajo depois de amanhã{}", "2024-05-17"),
    ("Mudei de emprego há 2 meses{}", "2024-03"),
    ("Ho cambiato lavoro la settimana scorsa{}", LAST_WEEK),
    ("Sono tornata cinque giorni fa{}", "2024-05-10"),
    ("Rzuciłem palenie pięć lat temu{}", "2019"),
    ("w przyszlym tygodniu{} mam egzamin", NEXT_WEEK),
    ("Yarın{} İzmir'e gidiyorum", "2024-05-16"),
    ("Üç gün önce{} taşındım", "2024-05-12"),
    ("В прошлом месяце{} я уволился", "2024-04"),
    ("Я приехала пять дней назад{}", "2024-05-10"),
    ("我下周{}要去成都出差", NEXT_WEEK),
    ("我下周三{}去上海", "2024-05-22"),
    ("我们下周{}一起吃饭", NEXT_WEEK),
    ("今天{}天气不好", "2024-05-15"),
    ("他说明天{}来", "2024-05-16"),
    ("我兩個月前{}搬家了", "2024-03"),
    ("来週{}は大阪に行く", NEXT_WEEK),
    ("再来週の月曜{}に引っ越す", "2024-05-27"),
    ("３ヶ月前{}に転職した", "2024-02"),
]


@pytest.mark.parametrize(("marked", "date"), DATED)
def test_the_date_is_written_beside_the_words_and_read_back_on_any_day(marked, date):
    text, later = marked.format(""), WEDNESDAY + timedelta(400)
    dated = with_absolute_dates(text, WEDNESDAY)

    assert dated == marked.format(f" ({date})" if " " in text else f"({date})")
    assert with_absolute_dates(dated, later) == dated
    [spoken], [written] = find_periods(text, WEDNESDAY), find_periods(dated, later)
    assert (written.start, written.end) == (spoken.start, spoken.end)
    assert has_time_expression(text)


@pytest.mark.parametrize(
    "text",
    [
        *(
            "Corro por la mañana",
            "Trabajo en el turno de mañana",
            "Hoy en día nadie llama",
            "Leo el Diario Hoy a veces",
        ),
        *("Guten Morgen, wie geht es dir?", "ich jogge jeden morgen", "Morgen! Alles gut bei dir?", "Ich wohne hier"),
        *("Ich habe in zwei Wochen drei Kilo abgenommen", "Das war meine letzte Woche in der Firma"),
        *("Il y a trois jours de congé", "Cette année-là je vivais à Lyon", "Li o livro em dois dias"),
        *("Geçen gün onu gördüm", "Ameliyattan iki gün sonra yürüdüm", "Я люблю завтрак", "Это было 2-3 года назад"),
        *("我以前天天跑步", "然后天就黑了", "他看上去年轻", "晚上周末都加班", "2020年前我住在北京", "手术三天后出院"),
        *("出発の3日前に届いた", "翌月に退職した", "明日香さんと会った", "勤務先月収は30万です"),
        *("I read A. J. Ayer and Hoy at college", "We ate at Demain with Morgen", "cd /srv/hier && ls"),
    ],
)
def test_lookalikes_are_no_dates(text):
    assert with_absolute_dates(text, WEDNESDAY) == text


WORDS = "mañana hace dos 99 años la semana pasada (2024-13) (0000) gestern vor İ ß 下周 三 天前 来週 の вчера назад -"


@given(
    st.lists(st.sampled_from(WORDS.split()) | st.text(max_size=3)).map(" ".join), st.datetimes(timezones=st.just(UTC))
)
def test_any_text_at_any_time_gives_ordered_periods(text, now):
    periods = find_periods(text, now)
    assert [period.span for period in periods] == sorted(period.span for period in periods)
    assert all(period.start < period.end and text[slice(*period.span)].strip() for period in periods)


def test_english_loads_no_library():
    program = (
        "import sys; from datetime import datetime; from recalld.text.dates import find_periods;"
        "assert find_periods('I fly to Madrid tomorrow', datetime.now());"
        "assert not {'dateparser', 'unicode_rbnf'} & sys.modules.keys()"
    )
    assert subprocess.run([sys.executable, "-c", program], check=False).returncode == 0


def said(text, days_ago=0):
    return {"role": "user", "content": text, "occurred_at": (WEDNESDAY - timedelta(days_ago)).isoformat()}


def test_a_captured_fact_gets_its_date(api):
    api.say(said("Remember that mañana tengo cita con el dentista"))

    assert "añana (2024-05-16)" in " ".join(each["text"] for each in api.memories(status="all"))


@pytest.mark.parametrize(("question", "dish"), [("¿Qué cené ayer?", "sopa"), ("¿Qué cené hace cinco días?", "pizza")])
def test_a_question_finds_what_was_said_on_its_day(api, question, dish):
    for days, each in ((9, "tortilla"), (5, "pizza"), (1, "sopa"), (20, "pescado")):
        api.say(said(f"Cené {each} en casa", days), session_id=each, capture=False)

    answer = api.ask(question, now=WEDNESDAY.isoformat())

    assert dish in answer["results"][0]["text"]
    assert answer["verdict"] == "clear"
