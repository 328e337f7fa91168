"""Made-up German reviews of an app, in which the login fails on the ninth day."""

import numpy as np
import pandas as pd

THINGS = {
    "Lieferung": ["Die Lieferung", "Unsere Lieferung", "Bei den Lieferungen"],
    "Preis": ["Der Preis", "Mit den Preisen", "Bei dem Preis"],
    "Kundendienst": ["Der Kundendienst", "Mit dem Kundendienst", "Dank des Kundendienstes"],
}
VERDICTS = {
    1: ["enttäuscht mich jedes Mal", "ist es leider eine Katastrophe", "gibt es nur Ärger", "bin ich sehr unzufrieden"],
    3: ["ist es wie überall", "hat sich nichts geändert", "habe ich noch eine Frage", "kann ich wenig sagen"],
    5: ["bin ich sehr zufrieden", "ist alles wunderbar", "klappt es hervorragend", "macht mir viel Freude"],
}
ASIDES = [
    "in Köln",
    "am Wochenende",
    "seit dem Umzug",
    "für meine Mutter",
    "im Büro",
    "auf dem Land",
    "nach Feierabend",
    "im Urlaub",
]
ENDINGS = [
    "finde ich",
    "ehrlich gesagt",
    "wie immer",
    "sagt mein Mann",
    "meint die Nachbarin",
    "so weit",
    "bis jetzt",
    "übrigens",
]
FAILURES = [
    "Die Anmeldung funktioniert nicht",
    "Alle Anmeldungen schlagen fehl",
    "Keine Anmeldung mit meinem Passwort möglich",
]


def reviews(days=12, a_day=150):
    random, rows = np.random.default_rng(0), []
    for day in range(1, days + 1):
        for number in range(a_day + 90 * (day == 9)):
            stars = random.choice(list(VERDICTS)) if number < a_day else 1
            thing = random.choice(THINGS[random.choice(list(THINGS))])
            claim = f"{thing} {random.choice(VERDICTS[stars])}" if number < a_day else random.choice(FAILURES)
            text = f"Nimbo {' '.join(random.choice(ASIDES, 2, replace=False))}: {claim}, {random.choice(ENDINGS)}."
            rows.append({"date": f"2020-01-{day:02} 10:00", "text": text, "stars": stars, "author": f"{day}-{number}"})
    return pd.DataFrame(rows)
