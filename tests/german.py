"""A small German corpus about fictional places. The articles and the summaries are model-written."""

from tests.samples import write_csv

ASPECTS = ["Schäden an Gebäuden", "Rettungsarbeiten"]
ARTICLES = {
    "beben": (
        "Ein Erdbeben der Stärke 6,1 hat am 3. Oktober die Bergstadt Valdorn erschüttert. Das Epizentrum "
        "lag etwa zwölf Kilometer nördlich der Stadt. In der Altstadt stürzten mehr als vierzig "
        "Wohnhäuser ein. Auch der Turm der Marienkirche brach zusammen, und das Dach des Rathauses wurde "
        "schwer beschädigt. Viele weitere Gebäude haben tiefe Risse, z. B. die Grundschule und das "
        "Krankenhaus. Rund dreihundert Feuerwehrleute und Soldaten suchten die ganze Nacht mit Spürhunden "
        "nach Verschütteten. Bis zum Morgen zogen die Helfer siebzehn Menschen lebend aus den Trümmern. "
        "Hubschrauber flogen die Verletzten in die Kliniken der Nachbarstädte. Für die Obdachlosen wurden "
        "auf dem Sportplatz Zelte aufgebaut. Die Regierung kündigte ein Hilfsprogramm für den "
        "Wiederaufbau an."
    ),
    "flut": (
        "Nach tagelangem Regen ist die Orla in der Nacht über die Ufer getreten. In Unterbrück stand das "
        "Wasser in fast zweihundert Häusern bis zum ersten Stock. Die Fluten unterspülten die Mauern der "
        "alten Mühle, die am Vormittag einstürzte. Das Schulhaus muss wohl abgerissen werden. Die "
        "Feuerwehr holte mit Booten achtzig Bewohner von den Dächern. Taucher befreiten einen Mann aus "
        "seinem überfluteten Keller. Freiwillige füllten Sandsäcke und versorgten die Geretteten mit "
        "Decken und Suppe. Der Pegel soll erst am Wochenende wieder sinken."
    ),
    "chor": (
        "Der Kammerchor von Lindenau feiert in diesem Jahr sein fünfzigjähriges Bestehen. Zum Jubiläum "
        "singen die Mitglieder am Sonntag Lieder aus fünf Jahrhunderten. Die Proben dafür laufen schon "
        "seit dem Frühjahr. Karten gibt es in der Buchhandlung am Markt, und Kinder haben freien "
        "Eintritt. Im nächsten Sommer will der Chor zum ersten Mal auf eine Konzertreise gehen."
    ),
}
# For the article "beben", a sound summary on each aspect.
SOUND = [
    "Das Beben hat in Valdorn über vierzig Häuser in der Altstadt zerstört. Der Kirchturm fiel in sich "
    "zusammen, und am Rathaus ging das Dach kaputt. Sogar in der Schule und im Krankenhaus zeigen sich "
    "Risse.",
    "Nachts waren etwa dreihundert Einsatzkräfte mit Hunden auf der Suche nach Verschütteten. Sie konnten "
    "siebzehn Überlebende bergen. Wer verletzt war, kam per Hubschrauber in eine Klinik der Umgebung.",
]


def articles_file(folder):
    return write_csv(folder / "artikel.csv", [["id", "text"], *map(list, ARTICLES.items())])
