"""Every text came out on Wednesday 15 May 2024."""

import unicodedata

import pytest

from newsloom.dates.vocabulary import languages
from tests.dates.marked import check, lines

SENTENCES = {
    "es": """
        El ministro dimitió [ayer=05-14] y comparecerá [mañana=05-16] o [pasado mañana=05-17].
        Llegó [anoche=05-14], habló [esta mañana=05-15] y se irá [mañana por la mañana=05-16].
        Trabaja por la mañana, cada mañana, y hoy en día nadie piensa en el mañana.
        La junta se reunió el [viernes=05-10].
        La junta se reunirá el [lunes=05-20].
        Dijo el [lunes=05-13] que viajará el [sábado=05-18].
        Ganó el [pasado jueves=05-09] y el [lunes pasado=05-13]; juega el [próximo martes=05-21].
        Lo anunció [hoy, miércoles=05-15], y no el [miercoles 8=05-08].
        Nació el [5 de mayo de 1998=1998-05-05] y se casó el [primero de mayo=05-01].
        Fue el [6/5/2024=05-06], o el [día 7=05-07].
        La feria va del [5 al 7 de mayo=05-05..05-07] o entre el [9 y el 12 de mayo=05-09..05-12].
        Abre del [lunes 20 al viernes 24 de mayo=05-20..05-24].
        Salió [hace tres días=05-12] y volverá [dentro de dos días=05-17].
        Llovió la [semana pasada=05-06..05-12] y el [fin de semana=05-11..05-12].
        Votarán la [semana que viene=05-20..05-26].
        Volcó a las [seis de la mañana de ayer=05-14].
        Madrid, [14 may=05-14] (EFE).- El rey llegó [hoy=05-14].
        Plácido Domingo cantó en Santo Domingo y en la avenida 9 de Julio.
        Domingo Cavallo pensó en Julio Iglesias los lunes.
    """,
    "hr": """
        Ministar je [jučer=05-14] podnio ostavku, a [sutra=05-16] ili [prekosutra=05-17] odlazi.
        Požar je izbio [sinoć=05-14], a ugašen je [jutros=05-15].
        Na [jučerašnjoj=05-14] sjednici, ne [jucer=05-14] ujutru.
        Vlada je u [petak=05-10] donijela odluku.
        Vlada će u [ponedjeljak=05-20] donijeti odluku.
        Koncert se održava u [nedjelju navečer=05-19].
        Od [prošle srijede=05-08] čeka, a stiže [idućeg utorka=05-21].
        Rođen je [5. svibnja=05-05], a ona [3. studenoga 1998. godine=1998-11-03].
        Sastanak je u [petak, 17. svibnja=05-17].
        rođen je [5 svibnja=05-05] u rijeci
        Objavljeno [6. 5. 2024=05-06]. i [7.5.2024=05-07]. te u [petak, 10.5=05-10].
        Sajam traje od [5. do 7. svibnja=05-05..05-07] i od [28. travnja do 3. svibnja=04-28..05-03].
        Otišao je [prije tri dana=05-12], a vratit će se [za dva dana=05-17].
        Padalo je [prošlog tjedna=05-06..05-12] i [prošli vikend=05-11..05-12].
        Cijene su rasle u [ožujku prošle godine=2023-03-01..2023-03-31].
        Počinje [sutra u 18 sati=05-16].
        Pet ljudi radi svaki petak u Ulici 1. svibnja, a svi 24 sata.
    """,
    "de": """
        Er trat [gestern Abend=05-14] zurück und geht [morgen früh=05-16] oder [übermorgen=05-17].
        Sie kam [heute Morgen=05-15] an.
        Guten Morgen! Am Morgen joggt er, wie jeden Montag.
        [Morgen=05-16] beginnt der Prozess.
        Das sagte er am [Freitag=05-10].
        Der Rat tagt am [Montag=05-20].
        Es geschah am [Dienstagabend=05-14].
        Sie kam am [vergangenen Donnerstag=05-09] und geht [nächsten Montag=05-20].
        Am [Freitag, dem 3. Mai 2024=05-03], am [6.5.2024=05-06] und am [7.5.=05-07] regnete es.
        Er kommt [morgen=05-16] um [9 Uhr=05-16] und bleibt von [16=05-16] bis [17.30 Uhr=05-16].
        Die Messe dauert vom [5. bis 7. Mai=05-05..05-07].
        Er ging [vor drei Tagen=05-12], sie [vergangene Woche=05-06..05-12].
        Es regnete am [Wochenende=05-11..05-12].
    """,
    "fr": """
        Il a démissionné [hier soir=05-14] et partira [demain=05-16] ou [après-demain=05-17].
        Elle arrive [aujourd’hui=05-15], pas [avant-hier=05-13].
        Le conseil a voté [vendredi=05-10].
        Le conseil votera [lundi=05-20].
        Il est venu [jeudi dernier=05-09] et revient [mardi prochain=05-21].
        La messe aura lieu [samedi 18 mai à 18 h 30=05-18].
        Né le [1er mai 1998=1998-05-01], marié le [06/05/2024=05-06].
        On défile le [premier mai=05-01], pas le premier dimanche du mois.
        La foire dure du [5 au 7 mai=05-05..05-07].
        Il est parti [il y a trois jours=05-12], elle la [semaine dernière=05-06..05-12].
        Il pleuvra [ce week-end=05-18..05-19].
        Il lit chaque lundi, rue du 8 mai, pendant 3 heures.
    """,
    "it": """
        Si è dimesso [ieri sera=05-14] e partirà [domani=05-16] o [dopodomani=05-17].
        È arrivata [stamattina=05-15], non [l'altro ieri=05-13].
        Il consiglio ha votato [venerdì=05-10].
        Il consiglio voterà [lunedi'=05-20].
        È venuto [giovedì scorso=05-09] e torna il [prossimo 7 giugno=06-07].
        Nato il [1° maggio 1998=1998-05-01], sposato il [6/5/2024=05-06].
        La fiera va dal [5 al 7 maggio=05-05..05-07].
        È partito [tre giorni fa=05-12] e torna [tra due giorni=05-17].
        Ha piovuto la [settimana scorsa=05-06..05-12] e nel [fine settimana=05-11..05-12].
        Abita in via 4 novembre e corre ogni domenica.
    """,
    "pt": """
        Renunciou [ontem à noite=05-14] e parte [amanhã=05-16] ou [depois de amanhã=05-17].
        O conselho votou na [sexta-feira=05-10].
        O conselho votará na [segunda-feira=05-20].
        Foi preso [nesta segunda (13)=05-13] e solto na [terça-feira (14/5)=05-14].
        O jogo será na [sexta=05-17].
        Pela segunda vez, ficou na quinta posição.
        Nasceu em [1º de maio de 1998=1998-05-01] e casou em [6/5/2024=05-06], ou no [dia 7=05-07].
        A feira vai de [5 a 7 de maio=05-05..05-07].
        Saiu [há três dias=05-12] e volta [daqui a dois dias=05-17].
        Choveu na [semana passada=05-06..05-12] e no [fim de semana=05-11..05-12].
        Hoje em dia corre de manhã na rua 25 de Abril.
    """,
}


@pytest.mark.parametrize(
    ("language", "marked"),
    [(language, line) for language, block in SENTENCES.items() for line in lines(block)],
)
def test_sentence(language, marked):
    check(language, marked)


def test_every_vocabulary_has_sentences():
    assert languages() == sorted({"en", *SENTENCES})


def test_a_language_without_a_vocabulary_reads_only_iso_dates():
    check("vi", "Ngày [2024-05-06=05-06], 5/6/2024, 2pm, yesterday.")


def test_combining_accents_read_as_composed_ones():
    check("es", unicodedata.normalize("NFD", "Llegará [mañana=05-16]."))


def test_today_deep_in_an_essay_means_nowadays():
    essay = "Die Geschichte der Stadt ist lang und voller Brüche. " * 10
    check("de", essay + "Sie ist heute reich.")
    check("de", essay + "Sie feiert [heute=05-15], wie schon [gestern=05-14].")
    check("de", "Er starb [gestern=05-14]. " + essay + "Sie ist [heute=05-15] still.")


def test_a_list_of_coming_events_moves_on_from_a_day_but_a_report_dwells_on_it():
    filler = "Dazu gibt es Musik, Tanz und eine kleine Ausstellung im Saal. " * 3
    times = "{0}Konzert um [19 Uhr={1}]. {0}Theater um [20 Uhr={2}]."
    check("de", filler * 3 + "Fest am [18. Mai=05-18]. " + times.format(filler, "05-18", "05-15"))
    check("de", filler * 3 + "Fest am [11. Mai=05-11]. " + times.format(filler, "05-11", "05-11"))


def test_typographic_variants_read_as_plain_letters():
    check("de", "Er kam [ges\u00adtern=05-14].")
    check("en", "It was signed on [May \uff15=05-05].")
