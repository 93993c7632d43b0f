"""What goes wrong on real feeds, under default settings, on an empty stream and amid other news."""

import json
from datetime import timedelta
from importlib.resources import files

import pytest

from newsloom.articles import Article
from tests.engine import stories
from tests.engine.harness import START, Harness
from tests.engine.stories import FOOTER, NOTICES, STORIES

pytestmark = pytest.mark.parametrize("feed", ["cold", "amid other news"], indirect=True)
each_source = pytest.mark.parametrize("source", ["kestrel.example", None, "one each"])


def report(article_id, title, text="", source="one each", day=0, language="en"):
    return Article(
        id=article_id,
        title=title,
        text=text,
        source=f"{article_id}.example" if source == "one each" else source,
        published_at=START + timedelta(days=day),
        language=language,
    )


class Feed:
    def __init__(self, background):
        self.harness = Harness()
        self._background = {article.id for article in background}
        self.harness.feed(*background)

    def events(self, *articles):
        """The events of all but the background, once these articles are in."""
        self.harness.feed(*articles)
        return [group for group in self.harness.groups() if not self._background.issuperset(group)]

    def reprints(self):
        members = [member for event in self.harness.view.events.values() for member in event.members.values()]
        return {m.id: m.reprint_of for m in members if m.reprint_of and m.id not in self._background}


@pytest.fixture
def feed(request):
    lines = files("newsloom").joinpath("example.jsonl").read_text(encoding="utf-8").splitlines()
    records = [] if request.param == "cold" else map(json.loads, lines)
    titled = [record for record in records if "title" in record]
    return Feed(
        [report(f"other {n}", r["title"], r.get("text", ""), r.get("source")) for n, r in enumerate(titled)]
    )


def full_reports():
    return [report(name, story.other_headline, story.other_text) for name, story in STORIES.items()]


PAIRED = sorted([name, f"{name} 2"] for name in STORIES)
APART = sorted([name] for name in STORIES)


@each_source
@pytest.mark.parametrize("notice", NOTICES.values(), ids=NOTICES)
def test_articles_with_a_notice_for_a_body_stay_apart_and_join_their_own_events(feed, notice, source):
    walled = [report(f"{name} 2", story.headline, notice, source) for name, story in STORIES.items()]
    assert feed.events(*walled) == [[second] for _, second in PAIRED]
    assert feed.events(*full_reports()) == PAIRED


@pytest.mark.parametrize("layout", ["{lead}. {notice}", "{notice}\n{lead}.", "{headline}\n{notice}"])
def test_a_notice_may_stand_beside_some_of_the_story(feed, layout):
    def body(story):
        return layout.format(lead=story.text[:70], notice=NOTICES["cookies"], headline=story.headline)

    walled = [report(f"{name} 2", story.headline, body(story), "kestrel") for name, story in STORIES.items()]
    assert feed.events(*walled, *full_reports()) == PAIRED


@each_source
@pytest.mark.parametrize(
    "layout",
    [
        "{} - The Kestrel Courier",
        "{} | Kestrel Courier | Brightwater Media",
        "{} – kestrelcourier.example",
        "{} | latest headlines, sport and weather from the Kestrel newsroom",
        "Kestrel Courier Online | {}",
    ],
)
def test_a_publishers_name_on_every_headline_attracts_nothing(feed, layout, source):
    marked = [report(f"{name} 2", layout.format(s.headline), "", source) for name, s in STORIES.items()]
    assert feed.events(*marked) == [[second] for _, second in PAIRED]
    assert feed.events(*full_reports()) == PAIRED


@each_source
@pytest.mark.parametrize("length", [90, 1000])
def test_a_shared_footer_attracts_nothing(feed, length, source):
    footed = [report(name, s.headline, f"{s.text[:length]}.{FOOTER}", source) for name, s in STORIES.items()]
    assert feed.events(*footed) == APART


def test_an_update_does_not_bring_the_footer_back(feed):
    dam, whale = STORIES["dam"], STORIES["whale"]
    assert feed.events(
        report("dam", dam.headline, dam.text + FOOTER, "kestrel"),
        report("whale", whale.headline, whale.text + FOOTER, "kestrel"),
        report("update", whale.rewording, f"The whale was seen feeding. {whale.text}{FOOTER}", "kestrel"),
    ) == [["dam"], ["update", "whale"]]


@pytest.mark.parametrize("hub", ["Croatia", "Zagreb", "New Zealand", "Sri Lanka", "the European Union"])
@pytest.mark.parametrize("with_text", [False, True])
def test_a_shared_place_attracts_nothing(feed, hub, with_text):
    news = [
        ("Fuel tax rises in {}", "Drivers in {0} will pay more for petrol. The levy funds roads across {0}."),
        ("Measles cases double in {}", "Doctors in {0} urged parents to vaccinate. Clinics in {0} are busy."),
        ("Chess title goes to {}", "A teenager from {0} beat the champion. It is a first for {0}."),
        ("Drought hits farms in {}", "Wheat is withering in {0}. No rain has fallen on {0} since spring."),
    ]
    articles = [
        report(str(number), title.format(hub), text.format(hub) * with_text)
        for number, (title, text) in enumerate(news)
    ]
    assert feed.events(*articles) == [["0"], ["1"], ["2"], ["3"]]


@pytest.mark.parametrize(
    "layout",
    [
        "{} - The Kestrel Courier",
        "BREAKING: {}",
        "UPDATE 1-{}",
        "{} (VIDEO) | Kestrel TV",
        "Kestrel Courier: {}",
        "Must read: {}",
    ],
)
@pytest.mark.parametrize(("ending", "day"), [("", 0), (" (Reporting by Ann Tolliver)", 0), ("", 2)])
def test_a_wire_story_under_a_decorated_title_is_a_reprint(feed, layout, ending, day):
    story = STORIES["dam"]
    copy = report("copy", layout.format(story.headline), story.text + ending, "kestrelcourier.example", day)
    assert feed.events(report("wire", story.headline, story.text), copy) == [["copy", "wire"]]
    assert feed.reprints() == {"copy": "wire"}


def test_a_wire_story_under_a_new_title_keeps_its_body(feed):
    copies = [report(f"{name} 2", story.rewording, story.other_text) for name, story in STORIES.items()]
    assert feed.events(*full_reports(), *copies) == PAIRED


def test_an_edited_headline_is_a_revision_that_stays_in_its_event(feed):
    story = STORIES["dam"]
    feed.events(report("a", story.headline, story.text), report("b", story.other_headline, story.other_text))
    for title in (f"UPDATE 1-{story.headline}", story.rewording, "A night of fear in the valley"):
        assert feed.harness.feed(report("a", title, story.text)).outcomes["revision"] == 1
        assert feed.events() == [["a", "b"]]


FIRMS = {
    "a": ("Norvex", "Ada Quill", 48.2, 41.7, 612, 93),
    "b": ("Halden", "Piet Marsh", 17.5, 12.9, 238, 41),
    "c": ("Apple", "Rosa Imbert", 73.4, 66.1, 905, 58),
}


@each_source
@pytest.mark.parametrize("template", [stories.results, stories.terse_results])
def test_firms_results_stay_apart_while_their_updates_and_corrections_join(feed, template, source):
    originals = [report(name, *template(*facts), source) for name, facts in FIRMS.items()]
    assert feed.events(*originals) == [["a"], ["b"], ["c"]]
    title, text = template(*FIRMS["a"])
    update = report("a2", f"UPDATE 1-{title}", f"{text}\nThe stock jumped 6 percent in late trading.", source)
    title, text = template("Halden", "Piet Marsh", 19.5, 12.9, 238, 46)
    correction = report("b2", f"CORRECTED-{title}", f"(Corrects profit figure)\n{text}", source, day=1)
    assert feed.events(update, correction) == [["a", "a2"], ["b", "b2"], ["c"]]


@each_source
def test_each_days_market_report_is_an_event(feed, source):
    days = [
        ("Monday", 112.4, "38,214.6", 0.3, "5,104.2", 871),
        ("Tuesday", 264.9, "38,479.5", 0.7, "5,141.8", 934),
        ("Wednesday", 73.1, "38,552.6", 0.2, "5,150.3", 790),
    ]
    reports = [
        report(str(day), *stories.market_report(*facts), source, day) for day, facts in enumerate(days)
    ]
    assert feed.events(*reports) == [["0"], ["1"], ["2"]]


@each_source
@pytest.mark.parametrize(
    ("other", "day"),
    [
        (("Estoria", "Maddox", "Ferreira", "Okoye", 11.8, 63), 0),
        (("Estoria", "Brandt", "Lucchesi", "Okoye", 11.8, 63), 7),
    ],
)
def test_two_races_stay_apart(feed, other, day, source):
    first = report("a", *stories.race("Valmont", "Lucchesi", "Brandt", "Sato", 4.2, 57), source)
    assert feed.events(first, report("b", *stories.race(*other), source, day)) == [["a"], ["b"]]


@each_source
@pytest.mark.parametrize("day", [0.2, 1])
def test_a_rising_toll_is_one_event(feed, day, source):
    def version(article_id, label, dead, hurt, day):
        title = f"{label}Earthquake in Maravel kills {dead}"
        text = (
            f"An earthquake of magnitude 6.4 struck the province of Maravel, killing {dead} people and "
            f"injuring {hurt}. Rescuers are searching collapsed houses in the town of Ossery."
        )
        return report(article_id, title, text, source, day)

    assert feed.events(version("a", "", 12, 45, 0), version("b", "UPDATE 3-", 56, 310, day)) == [["a", "b"]]


@each_source
@pytest.mark.parametrize("style", [str, str.title, str.lower, str.upper])
def test_rewordings_of_a_headline_meet_each_other_and_the_full_article(feed, style, source):
    headlines = [report(f"{name} 2", style(s.headline), "", source) for name, s in STORIES.items()]
    rewordings = [report(f"{name} 3", style(s.rewording), "", source) for name, s in STORIES.items()]
    assert feed.events(*headlines, *rewordings) == [[f"{name} 2", f"{name} 3"] for [name] in APART]
    assert feed.events(*full_reports()) == [[name, f"{name} 2", f"{name} 3"] for [name] in APART]


@pytest.mark.parametrize(
    ("language", "headline", "rewording", "unrelated"),
    [
        (
            "es",
            "Un incendio obliga a evacuar dos pueblos de Teruel",
            "Evacuados dos pueblos por el incendio forestal de Teruel",
            "Teruel estrena un museo del juguete",
        ),
        (
            "hr",
            "Požar kod Šibenika: evakuirana dva sela",
            "Zbog požara kod Šibenika evakuirani stanovnici sela",
            "U Šibeniku otvoren muzej igračaka",
        ),
        (
            "de",
            "Waldbrand bei Jüterbog: Zwei Dörfer evakuiert",
            "Feuerwehr räumt Dörfer wegen Waldbrand in Jüterbog",
            "Jüterbog eröffnet ein Museum für Spielzeug",
        ),
        (
            "zh",
            "山火迫使青岚县两个村庄居民疏散",
            "青岚县发生山火 两个村庄紧急疏散",
            "青岚县新建玩具博物馆本周对外开放",
        ),
    ],
)
def test_headlines_in_other_languages(feed, language, headline, rewording, unrelated):
    titles = {"a": headline, "b": rewording, "c": unrelated}
    articles = [report(name, title, language=language) for name, title in titles.items()]
    assert feed.events(*articles) == [["a", "b"], ["c"]]
