"""Words that say nothing of a subject, and so are never shown as the reason for a verdict."""

from crawlers.search.terms import COMMON_WORDS

# Beyond the commonest words, by which a language is told.
_FURTHER = {
    "dutch": "aan al alle als andere daar dan deze die dit door dus geen gaan gaat had hadden haar heb hebben heeft "
    "hem hen hier hij hoe hun ik kan kon kunnen maar meer mijn moet moeten na nog nu omdat onder ons onze over sinds "
    "tegen toch toen tot tussen veel volgens waar waren was wat weer wel werden wie wij wil worden zal zegt zei zich "
    "zij zoals zonder zou zullen",
    "english": "about above according across after again against ago all almost along already also although always "
    "among another any anything around back because before behind being below between both came can cannot come could "
    "did does doing done down during each either else even ever every few get gets getting going got here hers herself "
    "him himself how however including into itself just last least less like made make many may might mine more most "
    "mrs much must near never next nor nothing now off often once one only onto other others our out over own per "
    "rather really same say saying says several shall should since some something still such than them themselves "
    "then there these those though three through thus told too toward towards two under until upon us very via well "
    "went what when where whether while whom whose why within without yes yet your",
    "french": "afin ainsi alors après aussi autre autres avaient avait avant avoir beaucoup bien car cela celle celui "
    "ces cet cette ceux chaque chez comme contre deux déjà depuis dit donc dont dès elles encore entre étaient était "
    "été être faire fait ils leur leurs lors lui mais moins même nos notre nous ont parce pendant peu peut plus "
    "plusieurs quand quelques sans selon sera ses soit son sous tous tout toute toutes très vers votre vous",
    "german": "aber alle allem als also andere anderen aus beim bereits bis dabei damit dann dass denn des diese "
    "diesem diesen dieser dieses doch dort drei durch einem einen einer eines etwa etwas gegen gibt habe haben hat "
    "hatte hatten hier ich ihm ihn ihr ihre ihren immer jedoch jetzt kann kein keine können laut man mehr muss müssen "
    "noch nun nur oder ohne sagt sagte schon sehr sei sein seine seinem seinen seiner seit sie sind soll sollen sowie "
    "uns unter viele vom vor war waren was weil weiter wenn wer werden wie wieder will wir worden wurde wurden während "
    "zum zur zwei zwischen über",
    "italian": "agli alle allo altri altro ancora aveva avere chi come contro così cui dai dal dalla dalle degli delle "
    "dello detto dopo dove due era erano essere fatto fino fra già hanno loro lui mentre molto negli nei nella nelle "
    "ogni ora perché però più poi prima può quando quella quello questa questi questo sarà senza solo stata stati "
    "stato sua sue sui sul sulla suo tra tutti tutto uno",
    "portuguese": "ainda antes aos apenas após até bem cada como contra depois desde disse dois durante ela elas ele "
    "eles entre era essa esse esta este está estão foram havia isso mais mas mesmo muito nas nos num numa onde outra "
    "outro outros pela pelas pelo pelos pode porque quando quem segundo sem ser será seu seus sido sobre sua suas são "
    "também tem ter tinha todo todos têm vai",
    "spanish": "además ahora ante antes aunque así cada contra cual cuando desde después dijo donde dos durante ella "
    "ellos entre era esa ese eso esta estaba este esto estos está están fue fueron había hace hacia han hasta hay les "
    "mientras mismo muy nos otra otras otro otros pero porque puede quien según ser será sido sin sobre solo son sus "
    "también tiene tienen todo todos tras unas uno unos",
}
_FUNCTION_WORDS = {
    language: words.union(_FURTHER.get(language, "").split()) for language, words in COMMON_WORDS.items()
}


def is_function_word(word: str, language: str) -> bool:
    return word.lower() in _FUNCTION_WORDS[language]
