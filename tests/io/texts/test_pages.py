import pytest

import met
from tests.collection.test_known_item import pairs


@pytest.fixture
def site(write, tmp_path):
    for name, title in {"cats": "Cats - a guide", "dogs": "Dogs &amp; wolves", "home": ""}.items():
        write(
            f"site/{name}.html",
            f"<title>{title and title + ' | '}Pet Site</title><meta name=keywords content='pets, {name}'><nav>Menu</nav>"
            f"<main><a href=.>{title}</a><h1>All <b>about</b> {name}</h1><h2>{title.upper()} ¶</h2>"
            f"<h2>Food</h2><p>Feed {name} daily.</p></main>",
        )
    write("site/robots.txt", "Disallow: /")
    return tmp_path / "site"


def collected(site, **options):
    met.collect(site, site.parent / "out", **options)
    return [(topic, " ".join(text.split())) for topic, text in pairs(site.parent / "out")]


def test_a_title_loses_the_sites_name_and_leaves_its_page(site):
    assert collected(site, selector="main") == [
        ("Cats - a guide", "Food Feed cats daily."),
        ("Dogs & wolves", "Food Feed dogs daily."),
        ("All about home", "¶ Food Feed home daily."),
    ]


def test_keywords_of_the_whole_site_are_no_topics(site):
    assert collected(site, topics_from="keywords", selector="p", exclude="home.*") == [
        ("cats", "Feed cats daily."),
        ("dogs", "Feed dogs daily."),
    ]


def test_options_that_cannot_apply_are_refused(site, write):
    with pytest.raises(met.MetError, match="fits nothing in any page"):
        collected(site, selector="article")
    with pytest.raises(met.MetError, match="holds no web page"):
        collected(write("a.tsv", "Cats\tA cat."), topics_from="keywords")
    write("site/manifest.json", '{"name": "Pet Site"}')
    with pytest.raises(met.MetError, match=r"--exclude '\*\.json'"):
        collected(site)
    assert len(collected(site, exclude="*.json")) == 3
