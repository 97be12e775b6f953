# ruff: noqa: E501
"""One small feed for each rule of the pattern method, which is read worse if that rule is taken out.

Each has the number of its first rows that are marked, and then its rows. A row with marks must come out as marked, and
one without any must be held.
"""

import pytest

# Which words are labels, and what a label finds.
LABELS = {
    "labelled lines come in any order": (1, [
        "A // Where: {place|Room 4}\nWhen: {when|Monday}", "B // When: {when|Friday}\nWhere: {place|Garden}",
    ]),
    "labels within a line come in any order": (1, [
        "A // Date: Saturday {date|21 Oct 2027} | Venue: {hall|Main Hall} | By: {who|Omar Haddad}",
        "B // Date: {date|12 May 2027} | By: {who|Eva Lund}",
    ]),
    "keys come in any order": (1, [
        "at=1 level={level|info} user={user|root} text=up",
        "at=2 user={user|backup} took=4 level={level|warn} text=slow",
        "at=3 level={level|error} text=down",
    ]),
    "a word with a colon is a label once it recurs": (1, [
        "A // Talk.\nHost: {host|Anna Weiss}", "B // Walk.\nHost: {host|Tom Reed}", "C // Fair.\nNote: cash only",
        "D // Quiz.\nPrize: a ham", "E // Film.\nLength: long",
    ]),
    "a word with a dash is a label in a form": (1, [
        "A // Where - {place|Room 4}\nCost - {cost|free}", "B // Where - {place|Garden}\nNote - wear boots",
        "C // Where - {place|Roof}",
    ]),
    "in a form, a label counts that no other row has": (1, [
        "A // Where: {place|Room 4}\nCost: {cost|free}", "B // Where: {place|Garden}\nNote: wear boots",
        "C // Where: {place|Roof}",
    ]),
    "with few rows, a label counts that no other row has": (1, [
        "A // Bring a pen.\nWhere: {place|Room 4}\nFree entry", "B // Bring boots.\nNote: it may rain\nFree entry",
    ]),
    "the first words of a single line are no label": (1, [
        "Concert: {title|Copper} - {hall|Cellar}", "Concert: {title|Bloom} - {hall|Roof}",
        "Lecture: {title|Old Maps} - {hall|Cellar}",
    ]),
    "a sentence is no label": (1, [
        "A // Come along.\nThe talk is to be given by: {who|Anna Weiss}\nFree",
        "B // Hello.\nThe walk will be led by: {who|Tom Reed}\nFree",
    ]),
    "a label finds a value behind another word": (1, [
        "A // Date: Monday {date|3 May}\nHall: {hall|Roof}",
        "B // Hall: {hall|Cellar}\nDate: Friday {date|7 May}",
        "C // Date: Sunday {date|9 May}\nHall: {hall|Roof}",
    ]),
    "words are not counted far from a label": (1, [
        "A // Note: we meet this week at {time|19:00}\nFree",
        "B // Note: starts at {time|20:00}\nFree",
        "C // Note: the tour leaves the gate at {time|9:30}\nFree",
    ]),
    "of two equal labels the first counts": (1, [
        "A // Where: {place|Room 4}\nFree",
        "B // Where: {place|Garden}\nFree",
        "C // Where: {place|Roof}\nNext week\nWhere: Cellar",
    ]),
    "a labelled value may run over lines if a marked one did": (1, [
        "A // About: {about|A talk on maps.\nBring a pen.}\nCost: {cost|free}",
        "B // About: {about|A walk.\nWear boots.\nDogs welcome.}\nCost: {cost|two pounds}",
        "C // About: {about|A fair.}\nCost: {cost|free}",
    ]),
    "the value of a key does not run past a space": (1, [
        "at=1 level={level|info} user={user|root} retry=no", "at=2 user={user|web} level={level|warn} (slow)",
    ]),
    "a label that opened a line may stand within one": (1, [
        "A // Talk.\nHost: {host|Anna Weiss}", "B // Walk.\nHost: {host|Tom Reed}",
        "C // A fair for all. Host: {host|Li Wei}",
    ]),
    "a label may be in capitals": (1, [
        "A // Where: {place|Room 4}\nBring a pen.", "B // Where: {place|Garden}\nCome early.",
        "C // WHERE: {place|The bridge}\nWear boots.",
    ]),
    "a label may be in the plural": (1, [
        "A // Speaker: {who|Anna Weiss}\nBring a pen.",
        "B // Speaker: {who|Tom Reed}\nCome early.",
        "C // Speakers: {who|Li Wei and Sue Park}\nWear boots.",
    ]),
    "a short word does not stand for others": (1, [
        "A // Cost: {cost|free}\nBring a pen.", "B // Cost: {cost|two pounds}\nCome early.",
        "C // Cosy: very much so\nCost: {cost|free}", "D // Cosmo: a cat\nWear boots.",
    ]),
    "a common word that opens a line is a label without a colon": (1, [
        "A // Talk.\nRoom {room|12}\nFloor {floor|2}", "B // Walk.\nFloor {floor|3}\nRoom {room|7}",
        "C // Fair.\nRoom {room|4}\nFloor {floor|1}",
    ]),
}  # fmt: skip

# How the text between fields may vary.
CONNECTORS = {
    "one dash stands for another": (1, ["{time|20:00} - {title|Copper}", "{time|21:00} – {title|Bloom}"]),
    "a full-width sign stands for the narrow one": (1, ["{kind|音楽}:{title|春の夕べ}", "{kind|講座}：{title|町の百年}"]),
    "a hyphen is no dash": (1, [
        "{title|Copper} - {hall|Cellar}", "{title|Tea-time Trio} - {hall|Roof}", "Drop-in session",
    ]),
    "a last full stop may be missing": (1, ["{title|Copper} - {hall|Cellar}.", "{title|Bloom} - {hall|Roof}"]),
    "a separator with nothing after it is left off": (1, [
        "{date|3 May}: {title|Copper}", "{date|4 May}: {title|Bloom} -", "{date|5 May}: {title|Quiz}",
    ]),
    "one emoji stands for another": (1, [
        "🎸 {time|20:00} - {title|Copper} 🎉 {hall|Cellar}", "🎭 {time|19:00} - {title|Bloom} ⭐ {hall|Roof}",
    ]),
    "a row of dots may have any length": (1, [
        "{title|Copper} .................... page {page|4}",
        "{title|The Lanterns} .............. page {page|12}",
        "Quiz ...................... page 15",
    ]),
    "text may come before the first field": (1, [
        "{date|3 May 2027}: {title|Copper}", "{date|4 May 2027}: {title|Bloom}", "NEW {date|5 May 2027}: {title|Quiz}",
    ]),
    "text may come after the last field": (1, [
        "{title|Copper} ({year|2019})", "{title|Bloom} ({year|2021})", "{title|Hedges} ({year|1974}) remastered",
    ]),
    "brackets are rather part of a title than extra text": (1, [
        "{date|3 May} - {title|Copper} ({hall|Roof})",
        "{date|4 May} - {title|Bloom} ({hall|Cellar})",
        "NEW {date|5 May} - {title|Quiz (live)} ({hall|Roof})",
    ]),
    "words before the first field may be missing": (1, [
        "NEW: {count|3} {thing|oak tables}", "{count|4} {thing|garden benches}", "{count|4} {thing|rugs}",
        "NEW: {count|8} {thing|small lamps}",
    ]),
    "words after the last field may be missing": (1, [
        "{title|Copper} - {date|3 May 2027} (sold out)", "{title|Bloom} - {date|4 May 2027}",
        "{title|Quiz} - {date|5 May 2027}",
    ]),
    "words that nearly all rows have may not be missing": (1, [
        "{title|Copper} - {date|3 May 2027} (confirmed)", "{title|Bloom} - {date|4 May 2027} (confirmed)",
        "{title|Quiz} - {date|5 May 2027} (confirmed)", "{title|Maps} - {date|6 May 2027} (confirmed)",
        "{title|Hedges} - {date|7 May 2027} (confirmed)", "{title|Salt} - {date|8 May 2027} (confirmed)",
        "{title|Tides} - {date|9 May 2027} (confirmed)", "{title|Fair} - {date|10 May 2027} (confirmed)",
        "{title|Jam} - {date|11 May 2027} (confirmed)", "{title|Choir} - {date|12 May 2027} (confirmed)",
        "{title|Owls} - {date|13 May 2027} (confirmed)", "Late - 20 May 2027",
    ]),
    "a date needs no particular text before it": (1, ["Copper, {date|3 May 2027}", "Bloom on {date|4 May 2027}"]),
    "words between two fields may be missing": (1, [
        "{title|Copper} - sold out - {date|3 May 2027}", "{title|Bloom} - {date|4 May 2027}",
        "{title|Quiz} - last tickets - {date|5 May 2027}",
    ]),
    "a hyphen alone does not part two free texts": (1, [
        "{title|Copper}-live-{hall|Roof}", "{title|Bloom}-solo-{hall|Cellar}", "Drop-in session",
    ]),
    "a letter that touches its fields does not vary": (1, [
        "S{season|03}E{episode|11}: {title|Tides}", "S{season|03}E{episode|10}: {title|Maps}", "S03E08-E09: Salt",
    ]),
    "a column is found by counting separators": (1, [
        "oak; red; {size|large}; new; used", "pine; dark blue; {size|small}; old; worn",
        "ash; green; {size|tiny}; fine; good",
    ]),
    "many separators are not counted": (1, [
        "A // " + "red, blue, green, oak, pine, ash, " * 3 + "{town|Leeds}",
        "B // " + "one, two, six, ten, elm, fir, " * 3 + "{town|Bath}",
        "C // " + "one, two, six, ten, elm, fir, " * 3 + "yew, {town|York}",
    ]),
    "separators are not counted if rows differ in their number": (1, [
        "Copper, Bloom, Tides, {town|Leeds}", "Quiz, {town|Bath}", "Maps, Salt, {town|York}",
        "Jam, Owls, Fair, Choir, {town|Hull}",
    ]),
    "the words of a sentence are not counted": (1, [
        "Copper will play with {who|Anna Weiss}", "Bloom sings with {who|Tom Reed}",
        "The quiz is hosted tonight with {who|Li Wei}",
    ]),
    "separators that are only counted prove nothing": (1, [
        "pine, black, tiny, {town|St Ives}", "oak, black, large, {town|Leeds}", "ash, green, red, extra large, Bath",
    ]),
    "one word stands for any one word": (1, [
        "{time|21:15} db {unit|cron}[732]: {message|Disk is full}",
        "{time|21:16} web1 {unit|backup}[575]: {message|Connection closed by peer}",
        "9:30 db cron: session opened for user root",
    ]),
    "a word that most rows have stands for no other": (1, [
        "{date|3 May 2027} with {who|Anna Weiss}", "{date|4 May 2027} with {who|Tom Reed}",
        "{date|5 May 2027} with {who|Li Wei}", "{date|6 May 2027} with {who|Sue Park}",
        "{date|8 May 2027} with {who|Eva Lund}", "{date|9 May 2027} with {who|Mia Berg}", "7 May 2027 Closed Today",
    ]),
    "text as marked goes before any text": (2, [
        "{time|20:00} info {who|Li Wei}", "{time|18:15} warn {who|Sue Park}", "{time|21:00} warn {who|J. K. Bell}",
    ]),
    "text as marked goes before a variant of it": (1, [
        "{title|Songs of the Sea} - doors {time|21:30}, tickets {price|€25}", "{title|Hedges} - tickets {price|€120}",
    ]),
    "prose before a field may have any length": (1, [
        "A // Founded in 1999, the band has made 12 records. Sold out last year! Tickets {price|€7.50}.",
        "B // " + "A quiet evening of songs and stories from the north. " * 6 + "Tickets {price|€5}.",
    ]),
    "a few words between fields do not stand for a paragraph": (1, [
        "A // {hall|Cellar}, doors open {time|20:00}",
        "B // {hall|Roof}, we start {time|19:00}",
        "C // Garden, " + "a long story about the trees and who planted them and why " * 6 + "and the gate shuts 23:00",
    ]),
    "of two places for a field the nearer is taken": (1, [
        "web warn {code|CT-437} 374 {who|Mia de Vries} 2027-09-11",
        "db info {code|CT-184} 740 {who|Anna Weiss} 2027-05-04",
        "db warn {code|CX-370} 2227 {who|Li Wei}",
    ]),
    "a gap does not run past the separator of other fields": (1, [
        "Rock, {year|1999} - {title|Copper}", "Jazz, {year|2004} - {title|Bloom}", "Folk, 1974 - Hedges, 1980 - Live",
    ]),
    "the end of a line ends a field, whatever the next line says": (1, [
        "A // {hall|Main Hall}\nTickets at the door\n{date|8 Jan 2027}",
        "B // {hall|Studio 2}\nNo booking needed.\nTickets at the door\n{date|28 May 2027}",
    ]),
    "the nearest word is enough to find a field": (1, [
        "Copper is presented by {who|Tom Reed}", "Bloom is presented by {who|Li Wei}",
        "Quiz is presented by {who|Sue Park}", "Maps is presented by {who|Eva Lund}",
        "Tides is presented by {who|Mia Berg}", "Owls, hosted by {who|Tom Reed}",
    ]),
    "the whole phrase before a field counts": (1, [
        "A // Children under 12 pay €3. Presented by {who|Omar Haddad}. The bar stays open until 23:00.",
        "B // Music by Omar Haddad. Presented by Anna Weiss.",
    ]),
    "an anchor ends where rows begin to differ": (1, [
        "A // No booking needed. Tickets at the door {price|€18}. Sold out last year!",
        "B // No booking needed. Tickets at the door {price|€12}. Children under 12 pay €3.",
        "C // Founded in 1999, the band has made 12 records. Tickets at the door {price|€25}. Children under 12 pay €3.",
    ]),
    "a number is no label": (1, [
        "No. 12: {title|Copper}", "No. 13: {title|Bloom}", "No. 14: {title|Quiz}", "No. 15: {title|Maps}",
        "Special: {title|Hedges}",
    ]),
    "a date needs no label": (1, [
        "Copper plays on {date|3 May 2027}", "Bloom sings on {date|4 May 2027}", "Quiz is on {date|5 May 2027}",
        "Fair opens {date|6 May 2027}",
    ]),
    "a number needs the word that usually introduces it": (1, [
        "Copper is in room {n|3}", "Bloom is in room {n|4}", "Quiz is in room {n|5}", "Maps is in room {n|6}",
        "Hedges is in room {n|7}", "Back next week for part 2",
    ]),
    "free text needs the word that usually introduces it": (1, [
        "Copper live, venue: {hall|Cellar}", "Bloom solo, venue: {hall|Roof}", "Quiz night, venue: {hall|Garden}",
        "Old maps, venue: {hall|Roof}", "Late jam, venue: {hall|Roof}", "Record fair, host: Tom Reed",
    ]),
    "what either of two marked rows had in a gap is no surprise there": (2, [
        "A // Bring a friend. No booking needed. Tickets {price|€18}. The bar stays open until 23:00.",
        "B // Bring a friend. The bar stays open until 23:00. Tickets {price|€12}. No booking needed.",
        "C // Children under 12 pay €3. No booking needed. Tickets {price|€5}. Children under 12 pay €3.",
    ]),
    "a word that matches speaks for its parse": (2, [
        "{thing|Oak table} {price|€18}", "{thing|Set of 6 chairs} for {price|€12}", "{thing|Sofa bed} for {price|€25}",
    ]),
    "a long text that matches does not outweigh the values": (1, [
        "A // No booking needed. Founded in 1999, the band has made 12 records. Tickets {price|€12}. A quiet evening of songs and stories from the north.",
        "B // Children under 12 pay €3. A quiet evening of songs and stories from the north. Tickets {price|€5}. Sold out last year!",
    ]),
    "a field does not begin inside a number": (1, [
        "blue{number|42} {title|Tea-time Trio}", "pine{number|52} {title|Copper}",
    ]),
    "a number is not half of a time": (1, ["A Night in Lisbon, {floor|2}", "Velvet Semaphore, 3, 18:00"]),
    "a label is not the end of a longer word": (1, [
        "A // Talk.by: {who|Anna Weiss}", "B // Walk,by: {who|Tom Reed}", "C // In the lobby: tea",
    ]),
    "rare words after a free text may be missing": (1, [
        "{title|Copper and Tin}; bring a chair", "{title|Static Bloom}", "{title|Quiz Night}", "{title|Old Maps}",
    ]),
    "common words after a free text may not be missing": (1, [
        "{title|Copper} - tickets", "{title|Bloom} - tickets", "{title|Quiz} - tickets", "{title|Maps} - tickets",
        "Hedges: sold out",
    ]),
    "rare words after a price stand for any others": (1, [
        "{thing|Oak table} {price|$60}, chairs extra", "{thing|Lamp} {price|$15} + postage", "{thing|Rug} {price|$20}",
    ]),
    "words that were left off may be spelt otherwise": (1, [
        "{name|Weiss v. Acme}, et al.", "{name|Reed v. Northwind} ET AL", "{name|Park v. Harbour Foods} (Et. Al.)",
        "{name|Lund v. Berg}", "{name|Wei v. Bell}", "{name|Otto v. Haddad}",
    ]),
    "so may words before the first field": (1, [
        "New: {title|Copper}, {hall|Roof}", "NEW! {title|Bloom}, {hall|Cellar}", "[new] {title|Quiz}, {hall|Roof}",
    ]),
    "a separator that a marked value holds does not end the others": (2, [
        "{name|Weiss v. Acme}, et al.", "{name|Reed v. Northwind, Inc.}", "{name|Park v. Harbour Foods, LLC}",
        "{name|Lund v. Berg}, et al.", "{name|Wei v. Bell County, Ohio}",
    ]),
}  # fmt: skip

# Which fields may be missing or change places.
ARRANGEMENTS = {
    "a field may be missing that no marked row lacked": (1, [
        "{title|Copper} - {time|20:00} - {hall|Cellar}", "{title|Bloom} - {hall|Roof}",
    ]),
    "a field is rather found than missing": (1, [
        "{version|2.11.8} {change|Checked 4 volumes}",
        "{version|10.5.7} {change|Done}",
        "{version|1.9.11} {change|disk is 91% full}",
        "{version|8.12.3} {change|session opened for user root}",
        "{version|8.7} {change|Connection closed by peer}",
    ]),
    "a unit stays with its field when the next is missing": (1, [
        "{date|3 May 2027} - {kg|12}kg - {price|€12}", "{date|4 May 2027} - {kg|7}kg",
    ]),
    "a bracket stays with its field when the one before is missing": (1, [
        "{time|20:00} ({title|Copper}) {date|3 May 2027}", "({title|Bloom}) {date|4 May 2027}",
    ]),
    "a missing field does not leave any text in its place": (1, [
        "{thing|Oak table} ({town|Bath}) {price|$15}", "{thing|Old radio (working)} ({town|Hull})",
    ]),
    "two fields that can each stand alone may come in either order": (3, [
        "{date|3 May}: {event|Spring Fest}: {act|Copper}", "{date|4 May}: {act|Bloom}",
        "{date|5 May}: {event|Record Fair}", "{date|6 May}: {act|Copper}: {event|Spring Fest}",
    ]),
    "a summary may be missing with its fields": (1, ["{title|Copper} // Come at {time|20:00} sharp", "{title|Bloom}"]),
}  # fmt: skip

# What a field's values are like.
VALUES = {
    "a date is known for one without being declared": (1, [
        "{date|21 May}: {title|Rock & Roll Revue} @ {hall|Main Hall}",
        "🎉 {date|6 Oct}: {title|DJ Marlow} @ {hall|Garden}",
    ]),
    "a code keeps to its form": (1, [
        "{name|mill} {version|9.3.1} released by {who|Li Wei}",
        "tide v12.8 released by Tom Reed",
        "{name|tide} {version|6.8.2} released by {who|Anna Weiss}",
    ]),
    "a piece of a date does not pass for a time": (1, [
        "{date|16 May 2027} {time|20:00} - {title|Northbound Freight} - {hall|Main Hall}",
        "{date|16 Jan 2027} - {title|A Night in Lisbon} - {hall|Cellar}",
    ]),
    "a price does not pass for a name": (1, [
        "{title|Copper} - {hall|Cellar}", "{title|Bloom} - {hall|Roof}", "Quiz - €12.50",
    ]),
    "a date does not take in what is no date": (1, [
        "{date|05.06.2027} {title|Copper}", "{date|06.06.2027} {title|Bloom}", "11.08.2027, 9:15 Quiz",
    ]),
    "a date may be written in a new way": (1, [
        "{title|Copper} - {date|13/05/2027}", "{title|Bloom} - {date|14/05/2027}", "{title|Jam} - {date|15/05/2027}",
        "{title|Maps} - {date|16/05/2027}", "{title|Quiz} - {date|Friday, 7 May}",
    ]),
    "a date may gain a weekday": (1, [
        "{title|Salt and Smoke} Sold out {date|12 May 2027}", "{title|Late Jam} Sold out {date|Friday 7 May 2027}",
    ]),
    "a letter after a number does not pass for its unit": (1, [
        "{title|Salt and Smoke} {hours|8}h{minutes|56}", "Late Jam 7h",
    ]),
    "a name does not pass for a value with digits": (1, [
        "Club {month|2027 March} - {talk|Old Maps}", "Club {month|2027 April} - {talk|Tides}",
        "Anna Weiss - Owls at night",
    ]),
    "the pieces of a number keep their widths": (1, [
        "{year|2027}{month|01}{day|16}", "{year|1999}{month|12}{day|31}", "{year|2030}{month|07}{day|04}",
    ]),
    "a separator within brackets does not end a value": (1, [
        "{act|Copper}, {hall|Cellar}", "{act|Quiz}, {hall|Roof}", "{act|Bloom (live, loud)}, {hall|Garden}",
    ]),
    "a value does not end in a separator": (1, [
        "{title|Songs of the Sea} - doors {time|21:30}, tickets {price|€25}", "{title|Hedges} - tickets {price|€120}",
    ]),
    "one marked value does not rule out all that it lacks": (1, [
        "{thing|Old radio (working)} ({town|Bath}) {price|$15}", "{thing|Piano} ({town|St Ives}) {price|$950}",
    ]),
    "a form that a fair share of the values have is no surprise": (3, [
        "{home|Leeds} {for|6}-{against|2} {away|Hull City}",
        "{home|Leeds} {for|8}-{against|2} {away|Hull City}",
        "{home|Leeds} {for|7}-{against|2} {away|Hull City}",
        "{home|New York} {for|4}-{against|0} {away|Bath}",
    ]),
    "values of one length do not rule out another": (2, [
        "{title|Hedges} at {hall|Studio 2}, {town|New Haven} on {date|13 Feb 2027}",
        "{title|Low Tide} at {hall|Main Hall} on {date|17 Feb 2027}",
        "{title|Static Bloom} at {hall|Cellar} on {date|15 March 2027}",
    ]),
    "the kinds of word in a value tell its field": (1, [
        "{job|Driver, part time} at {firm|Northwind} ({town|Bath})",
        "{job|Chef} at {firm|Harbour Foods, Inc.} ({town|Leeds})",
        "{job|Web Developer (remote)} at {firm|Acme Ltd} ({town|New Haven})",
    ]),
    "the length of a number tells its field": (2, [
        "{title|Open Stage Trio} {year|1965}", "{title|Blink 44}", "{title|Rock & Roll Revue} {year|1973}",
    ]),
    "a weekday may well belong to the date after it": (1, [
        "{title|Late Jam} {date|22 March 2027}", "Static Bloom Friday 7 May 2027",
    ]),
    "a marked value is recognised": (2, [
        "{title|The Old Mill Band} {town|Leeds} {date|16.01.2027}",
        "{title|The Old Mill Band} {date|08.02.2027}",
        "{title|Anna Weiss} {town|Leeds} {date|01.01.2027}",
    ]),
    "a field whose values repeat seldom has a new one": (2, [
        "{act|Hedges} {hall|Main Hall}", "{act|A Night in Lisbon} {hall|Cellar}", "{act|Copper} {hall|Main Hall}",
        "{act|DJ Marlow} {hall|Main Hall}",
    ]),
    "a value does not end in the middle of a name": (1, [
        "{town|Leeds} {team|Tigers}", "{town|Los Angeles} {team|Owls}", "{town|Los Angeles} {team|Bears}",
        "{town|Bath} {team|Foxes}",
    ]),
    "a value seldom holds a separator": (1, [
        "{thing|Two garden benches} ({town|Los Angeles}) {price|$950}",
        "{thing|Old radio (working)} ({town|York}) {price|$950}",
    ]),
    "a value holds least of all the separator that ends it": (1, [
        "{who|Anna Weiss}, {title|Copper}", "{who|Tom Reed}, {title|Salt, Smoke}",
    ]),
    "a currency sign ends the field before the price": (2, [
        "{thing|Oak table} {price|$2,450}", "{thing|Piano} {price|$15} garden bench $950",
        "{thing|Lamp in brass} {price|$15} old desk $15",
    ]),
    "a value may run past several separators": (1, [
        "{title|Copper}, {hall|Roof}, {time|20:00}", "{title|Salt, Smoke, Tides, Maps}, {hall|Roof}, {time|19:00}",
    ]),
    "a marked word is no odd price": (3, [
        "{thing|Oak table} {price|$60}", "{thing|Old garden bench} {price|$15}", "{thing|Box of jars} {price|Free}",
        "{thing|Brass reading lamp} {price|$20}", "{thing|Set of 6 pine chairs} {price|$45}", "{thing|Two rugs} {price|Free}",
    ]),
    "capitals go to the code after them if a marked code began so": (2, [
        "{label|Blue Note} {code|1577}", "{label|Impulse} {code|AS 77}", "{label|Soul Jazz} {code|SJ 4003}",
        "{label|Prestige} {code|7200}", "{label|Riverside} {code|9376}", "{label|Atlantic} {code|1311}",
    ]),
    "a known value settles where two free texts part": (1, [
        "{firm|Acme} {rating|Buy}", "{firm|Northwind} {rating|Sell}", "{firm|Globex} {rating|Sell}",
        "{firm|Harbour Foods} {rating|Sell}",
    ]),
}  # fmt: skip

# What is learned from the unmarked rows.
EVIDENCE = {
    "values that are read without doubt help to read the others": (1, [
        "web warn {code|CT-437} 374 {who|Mia de Vries} 2027-09-11",
        "db info {code|CT-184} 740 {who|Anna Weiss} 2027-05-04",
        "db warn {code|CX-370} 2227 {who|Li Wei}",
    ]),
    "a date that is none is no evidence": (1, [
        "{date|05.06.2027} {title|Copper}, {hall|Roof}",
        "28.04.2027, 19:00 Bloom, Main Hall",
        "16.03.2027, 19:15 Jazz, Cellar",
        "{date|02.08.2027} {title|Low Tide}, {hall|Studio 2}",
    ]),
    "rows with swapped values do not vouch for each other": (2, [
        "{job|senior nurse} - {firm|ACME}", "{job|night porter} - {firm|NHS}", "{job|head chef} - {firm|BBC}",
        "{job|bus driver} - {firm|TFL}", "{job|data analyst} - {firm|IBM}", "KLM - flight attendant",
        "RAC - patrol driver",
    ]),
    "the marked value may be the unusual one": (1, [
        "{title|Copper} - {hall|Cellar}", "{title|Bloom} - {hall|B12}", "{title|Quiz} - {hall|A140}",
        "{title|Maps} - {hall|C22}",
    ]),
    "values that all seem odd beside the marked one are evidence too": (1, [
        "{title|Copper} - {code|0840/50}", "{title|Bloom} - {code|SML-R 1045}", "{title|Quiz} - {code|SN 1082}",
        "{title|Maps} - {code|BN 4003}", "{title|Jam} - {code|ECM 1064}",
    ]),
    "a date that runs on is no evidence, however many rows have it": (1, [
        "{date|July 30th, 2026}", "{date|June 4th, 2026} - Faster search", "{date|May 12th, 2026} - New maps and more",
        "{date|May 2nd, 2026} - Dark mode",
    ]),
    "nor is a price that runs on": (1, [
        "{thing|Loft} - {price|$900}", "Flat - $1725 525ft2", "Studio - $1750 480ft2", "House - $2100 974ft2",
    ]),
    "a separator that several values have is at home in their field": (1, [
        "{thing|Loft} ({area|harbour})", "{thing|Flat} ({area|north / east})", "{thing|Barn} ({area|mill / ford})",
        "{thing|Hut} ({area|hill/dale})",
    ]),
    "the same words after a separator are no such evidence": (1, [
        "{time|20:00} {title|Copper}", "19:00 Bloom | Sold out", "21:00 Quiz | Sold out", "18:00 Maps | Sold out",
    ]),
    "what parts two other fields may be at home in a third": (1, [
        "{thing|Oak table} {price|$60} + {extra|postage}", "{thing|Desk + chair} {price|$45} + {extra|postage}",
        "{thing|Lamp + shade} {price|$15} + {extra|postage}", "{thing|Bed + frame} {price|$90} + {extra|postage}",
    ]),
}  # fmt: skip

# When a row is held.
CHECKS = {
    "two readings are close": (2, [
        "{title|Quiz Night} {town|New Haven} {date|15.07.2027}",
        "{title|DJ Marlow} {date|23.01.2027}",
        "Anna Weiss St Ives 15.06.2027",
    ]),
    "two free texts could be parted elsewhere": (2, [
        "{who|Eva Lund} {town|San Diego} {time|9:15}", "{who|Carl Otto Berg} {town|Leeds} {time|11:15}",
        "Li Wei New Haven 20:15",
    ]),
    "a reading that is dearer at first may be a rival in the end": (1, [
        "{date|05.06.2027} {title|Open Stage Trio}, {hall|Main Hall}",
        "28.04.2027, 19:00 Bloom - Album Launch, Main Hall",
        "16.03.2027, 19:15 Jazz: The Early Years, Cellar",
        "01.09.2027, 9:15 The Old Mill Band, Cellar",
        "{date|02.08.2027} {title|Low Tide}, {hall|Studio 2}",
    ]),
    "two values suit each other's place": (2, [
        "{job|senior nurse} - {firm|ACME}", "{job|night porter} - {firm|NHS}", "{job|head chef} - {firm|BBC}",
        "{job|bus driver} - {firm|TFL}", "{job|data analyst} - {firm|IBM}", "KLM - flight attendant",
    ]),
    "a value has half a pair of brackets": (1, [
        "{act|Copper} - {hall|Cellar}", "{act|Quiz} - {hall|Roof}", "Bloom (live - loud)",
    ]),
    "a value holds a dash that parts fields": (1, ["{time|20:00} - {title|Copper}", "21:00 - Bloom - Cellar"]),
    "a value holds the word that parts it from its neighbour": (1, [
        "{job|Nurse} at {firm|Acme} ({town|Leeds})", "{job|Chef} at {firm|Northwind} ({town|Bath})",
        "Porter at night at Acme (York)",
    ]),
    "a colon in the last field is no warning": (1, [
        "{cat|Jazz}: {title|Copper}", "{cat|Folk}: {title|Hedges}", "{cat|Jazz}: {title|Part two: the return}",
    ]),
    "a value holds the label of another field": (1, [
        "A // Where: {place|Room 4}\nHost: {host|Anna Weiss}", "C // Where: Roof Host: Li Wei\nHost: Tom Reed",
    ]),
    "a value holds a key that other rows have": (1, [
        "at=1 text={text|disk is full} user=root", "at=2 text={text|all well} user=web took=4",
        "at=3 text={text|slow reply} user=web took=9", "at=4 text=no route took=2 user=root",
    ]),
    "the text after a date may belong to it": (1, [
        "{title|Copper} - {date|Jan 4}", "{title|Bloom} - {date|Jan 9}", "Quiz - Jan 5 & 6",
    ]),
    "a second time stands where the marked rows have a word": (1, [
        "{title|Copper} - doors {time|18:30} - {hall|Roof}",
        "{title|Bloom} - doors {time|19:30} - {hall|Roof}",
        "{title|Quiz} - doors {time|20:30} - {hall|Roof}",
        "{title|Maps} - doors {time|18:30} - {hall|Roof}",
        "{title|Hedges} - doors {time|19:30} - {hall|Roof}",
        "{title|Salt} - doors {time|20:30} - {hall|Roof}",
        "{title|Tides} - doors {time|18:30} - {hall|Roof}",
        "{title|Fair} - doors {time|19:30} - {hall|Roof}",
        "{title|Jam} - doors {time|20:30} - {hall|Roof}",
        "{title|Choir} - doors {time|18:30} - {hall|Roof}",
        "{title|Owls} - doors {time|19:30} - {hall|Roof}",
        "Late - doors 19:30 or 23:00 - Roof",
    ]),
    "a second time is no matter if the first has its label": (1, [
        "{date|3 May 2027}, doors {time|18:30}",
        "{date|4 May 2027}, doors {time|19:30}",
        "{date|5 May 2027}, doors {time|20:30}",
        "{date|6 May 2027}, doors {time|18:30}",
        "{date|7 May 2027}, doors {time|19:30}",
        "{date|8 May 2027}, doors {time|20:30}",
        "{date|9 May 2027}, doors {time|18:30}",
        "{date|10 May 2027}, doors {time|19:30}",
        "{date|11 May 2027}, doors {time|20:30}",
        "{date|12 May 2027}, doors {time|18:30}",
        "{date|13 May 2027}, doors {time|19:30}",
        "{date|20 May 2027}, bar 18:00, doors {time|19:30}",
    ]),
    "a missing field may lie in the extra text": (1, [
        "{beds|6} bed flat, {size|99} m2, {town|Bath} - {rent|$950} per month",
        "Studio, 93 m2, Hull - $1,200 per month",
    ]),
    "a missing free text may lie in its neighbour": (2, [
        "{job|Driver, part time} at {firm|Harbour Foods, Inc.} ({town|San Diego})",
        "{job|Senior Data Analyst} at {firm|Harbour Foods, Inc.} ({town|Leeds})",
        "Cook - Harbour Foods, Inc. (San Diego)",
    ]),
    "a missing code may be why another value is unusual": (1, [
        "{code|CT-417} {job|Head of Sales} - closes {date|2027-01-01}",
        "{code|BX-931} {job|Data Analyst} - closes {date|2027-07-10}",
        "Teacher of Maths - closes 2027-03-03",
    ]),
    "a missing time may lie in an unusual code": (1, [
        "{code|AB-123} {time|20:00} - {title|Copper}", "{code|CD-456} {time|19:00} - {title|Bloom}",
        "EF-789/20:00 - Quiz",
    ]),
    "a missing hall is named in the prose": (1, [
        "A // {date|3 May 2027} sees an evening of songs and stories from the north ({hall|Cellar}), with tickets on sale at the door for only {price|€12}",
        "B // {date|4 May 2027} brings a long night of tales from over the sea and far ({hall|Roof}), with tickets on sale at the door for only {price|€15}",
        "C // 5 May 2027 sees the Cellar opened up again for a long night of games, with tickets on sale at the door for only €9",
    ]),
    "a missing number may lie among other digits": (1, [
        "{thing|Oak table} - {count|4} - {town|Leeds}", "{thing|Chair} - {count|12} - {town|Bath}", "Lamp x3 - York",
    ]),
    "a missing text may lie in a gap": (1, [
        "New in Jazz: {title|Salt and Smoke} ({year|1970}), 82 reviews", "AC/DC Tribute (1990)",
    ]),
    "any text would pass for the one field that is left": (1, [
        "{date|3 May 2027} - {title|Copper}", "{date|4 May 2027} - {title|Bloom}", "The box office is closed",
    ]),
    "a time stands in the text, but was not read": (2, [
        "{title|Copper} ({time|20:00})", "{title|Bloom}", "Quiz from 19:30",
    ]),
    "a label is there, but its value was not read": (1, [
        "A // Room: {room|B1}\nSeats: {seats|10} in all", "B // Room: {room|B2}\nSeats: {seats|20} in all",
        "C // Room: B2\nSeats: ask us",
    ]),
    "a label with nothing after it is no matter": (1, [
        "A // Where: {place|Room 4}\nHost: {host|Anna Weiss}",
        "B // Where: {place|Garden}\nHost: {host|Tom Reed}",
        "C // Where: {place|Roof}\nHost:",
    ]),
    "a summary lacks the fields that all marked ones had": (1, [
        "{title|Copper} // Come at {time|20:00} sharp", "{title|Bloom} // Come at {time|19:00} sharp",
        "Quiz // Come after eight",
    ]),
    "a summary was not read, but holds a time": (2, [
        "{title|Copper} // {hall|Cellar}, {time|20:00}", "{title|Bloom} // Details follow", "Quiz // 19:00/Roof",
    ]),
    "a summary was not read, but holds a marked value": (2, [
        "{title|Copper} // Room ({hall|Cellar})", "{title|Bloom} // Details follow", "Quiz // Downstairs in the Cellar",
    ]),
    "a very short marked value in a summary is no matter": (2, [
        "{title|Copper} // Stage ({stage|A})", "{title|Bloom} // Details follow",
        "{title|Quiz} // A night of questions",
    ]),
    "a number in a summary is no reason to look for a time": (2, [
        "{title|Copper} // Starts {time|20:00}", "{title|Bloom} // Details follow", "{title|Quiz} // Founded in 1999",
    ]),
    "a doubt is dropped if a looser reading has none": (1, [
        "A // Posted by {who|Omar Haddad} in {topic|Kids} on {date|1 June 2027}. Meet at the gate, by the old oak, and wear boots.",
        "B // Doors open early, so come in time. Posted by {who|Mia de Vries} in {topic|Jazz} on {date|19 Oct 2027}.",
    ]),
    "an unusual value is read again, more loosely": (1, [
        "{title|Copper} - {code|AB 123}", "{title|Quiz} - {code|EF 789} *",
    ]),
    "two labels give one field different values": (2, [
        "A // Host: {who|Anna Weiss}\nFree", "B // Speaker: {who|Tom Reed}\nFree",
        "C // Host: Li Wei\nSpeaker: Sue Park",
    ]),
    "two fields claim the same text": (2, [
        "A // {date|3 May 2027} is the day", "B // Come soon\nEnds: {end|9 May 2027}",
        "C // Ends: 12 May 2027 is the day",
    ]),
    "a value holds a separator that no marked value had": (1, [
        "{time|20:00} {title|Copper}", "19:00 Bloom | Sold out", "21:00 Quiz – Cellar", "18:00 Maps • Roof",
        "17:00 春の夕べ｜ホール", "{time|16:00} {title|Salt, Smoke & Tides: Part Two}",
    ]),
    "the separator at a field's own edge is never at home in it": (1, [
        "{time|20:00} - {title|Copper}", "19:00 - Bloom - Roof", "21:00 - Quiz - Cellar", "18:00 - Maps - Garden",
    ]),
    "a value has taken in the separator after it": (1, [
        "{thing|Oak table} {price|$60}", "{thing|Rug} {price|$20}", "Brass lamp: $15",
    ]),
    "not if a marked value did the same": (1, ["{label|Entry:} {price|$6}", "{label|Guided tour:} {price|$20}"]),
    "a price may end in a dash": (1, ["{price|€ 12,50} {thing|Lamp}", "{price|€ 20,-} {thing|Rug}"]),
    "a dash in a marked value allows every dash": (1, [
        "{time|20:00} {title|Copper - Live}", "{time|19:00} {title|Bloom – Album Launch}",
    ]),
    "a part that was marked whole may hold any separator": (1, [
        "{title|Copper} // At {time|20:00}", "{title|Bloom | Album Launch} // At {time|19:00}",
    ]),
    "so may a labelled value": (1, [
        "A // Where: {place|Room 4}\nFree", "B // Where: {place|The Mill - 6 High Street}\nFree",
    ]),
    "a second price stands beside the one that was read": (1, [
        "{thing|Oak table} {price|$60}", "{thing|Lamp} {price|$15}", "$10 gift card for $5",
    ]),
    "a second price stands after the one that was read": (1, [
        "{price|60 €} {thing|Oak table}", "{price|15 €} {thing|Lamp}", "15 € statt 20 € Hemd",
    ]),
    "capitals before a code may belong to it": (1, [
        "{label|Verve} {code|8545}", "{label|ECM} {code|1064}", "Columbia CL 1355",
    ]),
    "not if a marked value ended in capitals": (1, [
        "{film|Rocky II} {year|1979}", "{film|Henry V} {year|1989}",
    ]),
    "nor if a sign opens the code": (1, [
        "{title|Broken link} {ticket|#4512}", "{title|Slow export to XML} {ticket|#4513}",
    ]),
}  # fmt: skip

FEEDS = LABELS | CONNECTORS | ARRANGEMENTS | VALUES | EVIDENCE | CHECKS


@pytest.mark.parametrize(("marked", "rows"), FEEDS.values(), ids=FEEDS)
def test_rows_are_read_right_or_held(source, marked, rows):
    feed = source(*rows)
    result = feed.extract(*range(marked))
    assert {record.row: record.text for record in result.records} == {
        number: texts for number, texts in enumerate(feed.expected) if texts
    }
    assert [held.row for held in result.held] == [number for number, texts in enumerate(feed.expected) if not texts]
