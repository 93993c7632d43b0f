"""One spelling for an article's address, whichever link led to it."""

import re

_URL = re.compile(r"(https?)://([^/?#@]*@)?([^/?#]+)([^?#]*)(?:\?([^#]*))?(?:#(.*))?", re.I | re.S)
_DEFAULT_PORTS = {"http": ":80", "https": ":443"}
_TRACKING = re.compile(
    r"(?:amp;)?(?:(?:utm|at|ns|mc|pk|mtm|hsa|_hs|__hs|guce|itm|oly|wt)[_.]\w*|\w*clid|"
    r"_ga|_gl|_hsenc|_hsmi|__twitter_impression|cmp|cmpid|dicbo|echobox|feedname|feedtype|ftag|gbraid|"
    r"guccounter|icid|igshid|intcmp|ito|ldn|maca|mbid|mkt_tok|ncid|oc|ocid|ref_src|ref_url|smid|smtyp|"
    r"soc_src|soc_trk|sr_share|srsltid|taid|traffic_source|wbraid|wpisrc|wtmc|xtor|yptr)(?:=.*)?"
    # Some sites keep the article's number in these, so only a value without digits is taken for tracking.
    r"|(?:ref|referrer|mod|partner|rss|source|src|from|via|share)=\D*",
    re.I | re.S,
)
# A fragment names an article of its own in a single-page site (#!/story) or a live blog (#post-4711).
_OWN_FRAGMENT = re.compile(r"[!/]|(?![.:]).*?\d{3}")


def is_url(text: str) -> bool:
    return "://" in text[:8] and _URL.match(text) is not None


def canonical(url: str) -> str:
    """Without tracking parameters, credentials or a place on the page. Other text is returned as it is."""
    parts = _URL.match(url)
    if not parts:
        return url
    scheme, _, authority, path, query, fragment = parts.groups()
    scheme = scheme.lower()
    url = f"{scheme}://{authority.lower().removesuffix(_DEFAULT_PORTS.get(scheme, '')) or authority}{path}"
    if query and (kept := [pair for pair in query.split("&") if pair and not _TRACKING.fullmatch(pair)]):
        url += f"?{'&'.join(kept)}"
    if fragment and _OWN_FRAGMENT.match(fragment) and not _TRACKING.fullmatch(fragment):
        url += f"#{fragment}"
    return url.rstrip()


def host(url: str) -> str | None:
    parts = _URL.match(url)
    return re.sub(r":\d*$", "", parts[3].lower()) or None if parts else None


def names_a_page(url: str) -> bool:
    """False for a site's front page or a placeholder such as "n/a", which many articles may share."""
    if parts := _URL.match(url):
        return len(parts[4]) > 1 or bool(parts[5] or parts[6])
    return re.match(r"(?:[\w-]+\.[\w.-]+)?/.", url) is not None
