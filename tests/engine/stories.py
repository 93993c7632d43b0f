"""Invented news: stories as two outlets report them, and templates to fill in."""

from typing import NamedTuple


class Story(NamedTuple):
    headline: str
    text: str
    other_headline: str
    other_text: str
    rewording: str


STORIES = {
    "dam": Story(
        "Cracks in Velmora dam force evacuation of three villages",
        "Engineers found cracks in the wall of the Velmora dam on Monday, and police began to evacuate "
        "three villages downstream. About 2,400 residents were taken to schools on higher ground. The "
        "reservoir is being drained, which will take a week, said chief engineer Oda Renwick.",
        "Villages evacuated as engineers find cracks in dam",
        "Some 2,400 people left their homes below the Velmora dam after an inspection revealed cracks. "
        "Oda Renwick, who leads the engineers, said draining the reservoir had started. The evacuated "
        "villagers will sleep in school gyms.",
        "Velmora dam cracks: villages evacuated",
    ),
    "painting": Story(
        "Stolen Hallberg painting recovered in a garage",
        "A painting by Ines Hallberg that was stolen from the Corvane museum eleven years ago has been "
        "recovered. Detectives found the canvas rolled up in a rented garage after a tip from an art "
        "dealer. Two brothers were arrested. Restorers say the damage to the portrait is slight.",
        "Police find Hallberg portrait stolen from museum",
        "The Corvane museum is to get back its best known painting, a portrait by Ines Hallberg stolen "
        "more than a decade ago. Police searched a garage, recovered the canvas and arrested two "
        "brothers, who had tried to sell it to a dealer.",
        "Police recover stolen Hallberg painting",
    ),
    "nurses": Story(
        "Nurses at Tarnwick hospital vote to strike over night pay",
        "Nurses at Tarnwick hospital have voted to strike for two days in a dispute over pay for night "
        "shifts. Their union said 87 percent backed the walkout. Managers warned that planned surgery "
        "would be postponed, though emergency wards will stay staffed.",
        "Tarnwick nurses back two-day strike",
        "Operations will be postponed at Tarnwick hospital when nurses walk out over night shift pay. "
        "In a union ballot, 87 percent voted for the strike. Emergency care is not affected, hospital "
        "managers said.",
        "Strike vote passes among Tarnwick nurses",
    ),
    "whale": Story(
        "Volunteers free humpback whale stranded at Skerrow Bay",
        "A young humpback whale that stranded on a sandbank at Skerrow Bay swam free at high tide. Sixty "
        "volunteers had kept its skin wet for nine hours and dug a channel to the sea. Marine biologists "
        "fitted a tracker before the animal left.",
        "Stranded whale swims free after nine-hour rescue",
        "Rescuers cheered at Skerrow Bay as a stranded humpback floated off the sandbank with the tide. "
        "Volunteers poured buckets of water over the whale for nine hours. Biologists will follow it "
        "with a tracker.",
        "Stranded humpback rescued at Skerrow Bay",
    ),
    "cheese": Story(
        "Dunmarrow dairy recalls soft cheese over listeria",
        "The Dunmarrow dairy has recalled all its soft cheese after listeria was detected in a routine "
        "test. Four people are being treated for the infection. Shoppers should return the cheese for a "
        "refund, the food safety agency said, and production is suspended.",
        "Listeria scare prompts cheese recall",
        "Supermarkets cleared Dunmarrow soft cheese from their shelves after tests found listeria "
        "bacteria. The food safety agency linked four infections to the dairy, which has suspended "
        "production and offers refunds under the recall.",
        "Soft cheese from Dunmarrow recalled after listeria test",
    ),
}

NOTICES = {
    "paywall": "This article is for subscribers only. Subscribe now for unlimited digital access to our "
    "award-winning journalism. Already a subscriber? Log in to continue reading.",
    "paywall that shares words with headlines": "Support reporting on your hospital, your villages and "
    "your police. Free articles are limited to three a month. Register or subscribe to unlock this story.",
    "cookies": "We and our partners use cookies and similar technologies to store and access information on "
    "your device. Cookies let us personalise content and advertising, measure audiences and develop "
    "products. With your consent, we and our 214 vendors may use precise geolocation data and scan device "
    "characteristics for identification. Click Accept to consent, or Manage Preferences to refuse. Some "
    "vendors rely on legitimate interest, to which you can object. Your choices apply to this website only, "
    "and you can withdraw consent at any time through the privacy policy link at the bottom of each page.",
    "one line": "Please enable JavaScript to view this page",
}

FOOTER = (
    "\nThe Kestrel Courier is published by Brightwater Media Holdings of Quayside House. Sign up for the "
    "Kestrel Morning Briefing newsletter and download the Kestrel app. Copyright Brightwater Media Holdings; "
    "reproduction, syndication or redistribution without written permission is prohibited. Send tips and "
    "corrections to the Kestrel newsdesk, or listen to our weekly podcast."
)


def results(firm, chief, profit, before, revenue, share):
    return (
        f"{firm} reports higher third-quarter profit",
        f"NEW YORK (Newswire) - {firm} Inc said on Monday that third-quarter net profit rose to ${profit} "
        f"million, or {share} cents a share, from ${before} million a year earlier. Revenue climbed to "
        f"${revenue} million, beating the average forecast of Wall Street analysts. Chief Executive {chief} "
        f"said demand remained strong, and {firm} raised its outlook for the full year.",
    )


def terse_results(firm, chief, profit, before, revenue, share):
    return (
        f"{firm.upper()} CORP 3RD QTR NET",
        f"Shr {share} cts vs {share - 7} cts\nNet {profit} mln vs {before} mln\nRevs {revenue} mln vs "
        f"{revenue - 31} mln\nAvg shrs diluted, excludes extraordinary gain from discontinued operations",
    )


def market_report(weekday, points, close, percent, broad, volume):
    return (
        "Stocks close higher as technology shares gain",
        f"Stocks closed higher on {weekday} as technology shares gained. The Dow Jones industrial average "
        f"rose {points} points, or {percent} percent, to {close}. The S&P 500 index ended at {broad}. "
        f"Advancing issues outnumbered decliners on the New York Stock Exchange, on volume of {volume} "
        "million shares.",
    )


def race(place, winner, second, third, margin, laps):
    return (
        f"{winner} wins the {place} Grand Prix",
        f"Driver {winner} won the {place} Grand Prix from pole position, finishing {margin} seconds ahead "
        f"of {second} after {laps} laps. The last place on the podium went to {third}. The victory extends "
        f"the championship lead of {winner}, who also set the fastest lap of the race.",
    )
