"""The words that invoices and receipts print beside their fields, in English, German, French and Spanish.

The commonest Dutch, Italian and Polish ones are here too. All patterns are for text in lower case without accents.
"""

import re
from enum import Enum, auto
from functools import lru_cache


def either(*patterns: str) -> str:
    return "(?:" + "|".join(patterns) + ")"


def any_of(*patterns: str) -> re.Pattern[str]:
    return re.compile(either(*patterns))


class Role(Enum):
    """What an amount is, by its label."""

    GROSS = auto()  # a total that says that it is the whole
    DUE = auto()  # what is left to pay
    TOTAL = auto()  # a total that does not say of what
    SUBTOTAL = auto()
    NET = auto()
    TAX = auto()
    CHARGE = auto()  # shipping, service, a tip
    DISCOUNT = auto()
    ROUNDING = auto()
    PREPAID = auto()
    PAID = auto()  # at the till
    CHANGE = auto()
    OTHER = auto()  # a total of something else, such as points or pieces


TAX = either(
    r"vat|[ghpqs]st|[csi]gst|tax(?:es)?",
    r"mwst|ust|u\.st|mehrwertsteuer|umsatzsteuer|steuern?",
    r"t\.?v\.?a|i\.?v\.?a|igic|impuestos?|btw",
)
OF_OTHER_THINGS = any_of(
    r"^(?!.*sub ?total \().*\b(?:qty|quantity|quantite|savings?|saved|points?|pts|pax)\b(?!.*total)",
    r"\b(?:weight|gewicht|poids|capital|kapital|previous|opening|closing|limit)\b",
    r"\btotal (?:items?|pcs|units|hours)\b(?! disc)",
)
CHANGE = any_of(r"\b(?:change|ruckgeld|wechselgeld|zuruck|rendu|monnaie|cambio|wisselgeld)\b")
ROUNDED_TOTAL = any_of(r"\b(?:total|amount|amt)\b.*\b(?:rounded|after (?:adj|round))", r"\brounded (?:total|amount)")
ROUNDING = any_of(r"\bround|\brnd\b|^adj|rundung|arrondi|redondeo|afronding")
SUBTOTAL_WITH_TAX = any_of(r"\bsub[ -]?tota+l\b.*\binc")
WITHOUT = r"(?:excl?\w*\.?|ex\.?|before|without|pre|ohne|exkl\w*\.?|vor|hors|sin|antes de)"
NET = any_of(
    rf"\b{WITHOUT}[ (-]*(?:of |sales )?{TAX}",
    r"\btaxable|\buntaxed|netto(?!preis)|basisbetrag|\bh\.?t\b|\bbase imp|imponibile|\bneto\b(?! a pagar)",
)
INCLUDED_TAX = any_of(
    rf"^\W*{TAX}\b.*\bincluded",
    rf"^\W*(?:incl\w*|inkl\w*|enth\w*|davon|darin|dont|of which)\b.*{TAX}",
    rf"\b(?:total|amount)\b.* includes? .*{TAX}",
)
GROSS = any_of(
    rf"\b(?:inc\w*\.?|inkl\w*\.?|with|after|mit|con)[ (]*(?:of )?(?:[\d.,]+ ?% ?)?{TAX}|{TAX} inclu[si]",
    r"\bgrand ?total|\b(?:invoice|final|order) (?:total|amount)|\btotal (?:for this )?invoice",
    r"brutto(?!\w*preis)|rechnungs(?:end)?(?:betrag|summe)|\bend(?:betrag|summe)|factuur(?:bedrag|totaal)",
    r"\bt\.?t\.?c\b|\btotal (?:(?:de )?(?:la )?factur[ae]|general|a facturar)",
)
TAX_AMOUNT = any_of(rf"(?<![a-z]){TAX}(?![a-z])(?![ .-]*(?:invoice|id|reg|no|nr|summary)\b)|steuerbetrag|\bcuota\b")
DISCOUNT = any_of(
    r"\bdisc|voucher|coupon|rabatt|nachlass|abschlag|skonto|korting",
    r"remise|escompte|descuento|\bdto\b|\birpf\b|retencion",
)
PREPAID = any_of(
    r"\bdeposit|prepa[iy]|\badvance|payments? (?:received|made)",
    r"anzahlung|vorauszahlung|bereits (?:be|ge)zahlt|acompte|deja (?:regle|paye)|anticipo",
)
CHARGE = any_of(
    r"shipping|freight|postage|delivery|handling|\btip\b|gratuity|surcharge",
    r"\b(?:service|serv|svc)\.? ?(?:charge|chg|chrg|fee)",
    r"versand|porto|fracht|zuschlag|frais de|livraison|\benvio\b|\bportes\b|verzend",
)
DUE = any_of(
    r"\b(?:due|payable|to pay|please pay|outstanding)\b|zahl(?:ungs)?betrag|zu zahlen|te betalen",
    r"\bda pagare|\bdo zap.aty",
    r"\ba (?:payer|regler|pagar)|\b(?:montant|total|solde|restant) du\b",
)
SUBTOTAL = any_of(r"\bsub[ -]?tota+l|\bgross (?:amt|amount)|zwischensumme|positionssumme|warenwert|sous[ -]total")
PAID = any_of(
    r"\b(?:cash|tender\w*|paid|payments?|received|accepted|visa|master(?:card)?|amex|card|debit|paypal)\b",
    r"\b(?:bar|gegeben|bezahlt|ec|girocard|\w*karte|kartenzahlung|contant|pin)\b",
    r"\b(?:especes|carte|cb|efectivo|tarjeta|entregado|pagado)\b",
)
BARE_NET = any_of(r"^\W*(?:total )?nett?(?: (?:total|amount|amt|value|sales))?\W*$")
TOTAL = any_of(
    r"\b(?:total|totale|totaal|summe|ttl|tl|sum|somme|razem|gesamt(?:betrag|summe|preis)?)\b",
    r"^\W*(?:amount|betrag|montant|importe)\W*$",
)
# The first that fits decides, so "Total excl. VAT" is a net, "Total VAT" a tax, and "Change due" is change.
ROLES = [
    (OF_OTHER_THINGS, Role.OTHER),
    (CHANGE, Role.CHANGE),
    (ROUNDED_TOTAL, Role.GROSS),
    (ROUNDING, Role.ROUNDING),
    (SUBTOTAL_WITH_TAX, Role.SUBTOTAL),
    (NET, Role.NET),
    (INCLUDED_TAX, Role.TAX),
    (GROSS, Role.GROSS),
    (TAX_AMOUNT, Role.TAX),
    (DISCOUNT, Role.DISCOUNT),
    (PREPAID, Role.PREPAID),
    (CHARGE, Role.CHARGE),
    (DUE, Role.DUE),
    (SUBTOTAL, Role.SUBTOTAL),
    (PAID, Role.PAID),
    (BARE_NET, Role.NET),
    (TOTAL, Role.TOTAL),
]
LONGEST_LABEL = 9  # words; more make a sentence
ITEM_TITLE = any_of(
    r"\b(?:qty|quantity|description|items?|price|hours|aantal|omschrijving|prijs)\b",
    r"\b(?:menge|anzahl|anz|beschreibung|bezeichnung|artikel|leistung|\w*preis)\b",
    r"\b(?:designation|libelle|qte|quantite|prix|descripcion|concepto|cantidad|precio)\b",
)

GERMAN_INVOICE = r"(?!berechnung|umrechnung|hochrechnung|verrechnung)[a-z]*rechnung"
INVOICE = either(
    r"invoice|receipt|bill|credit note|cash sales?",
    rf"{GERMAN_INVOICE}|rechnungskorrektur|gutschrift|quittung|kassenbon|kassenbeleg",
    r"facture|avoir|recu|ticket de caisse|factura|recibo|factuur|fattura|faktura(?: vat)?",
)
KIND_OF_INVOICE = r"(?:tax|sales|simplified|official|cash|commercial|retail|vat|gst|payment|original|your|ihre|votre)"
TITLE = re.compile(rf"^\W*(?:{KIND_OF_INVOICE} ?)*{INVOICE}(?![a-z_])(?! to\b| a\b| address| of\b)")
OTHER_DOCUMENT = either(
    r"quot(?:e|ation)|estimate|purchase order|order confirmation|delivery note|packing (?:slip|list)|price list",
    r"(?:bank |account )?statement(?: of account)?|remittance advice|pay ?slip|(?:payment )?reminder",
    r"(?:factur[ae] )?pro[ -]?forma(?:[ -]?(?:invoice|rechnung))?",
    r"angebot|kostenvoranschlag|auftragsbestatigung|bestellung|lieferschein|kontoauszug|mahnung|zahlungserinnerung",
    r"devis|bon de (?:commande|livraison)|releve de compte|presupuesto|albaran|pedido|offerte",
)
OTHER_TITLE = re.compile(rf"^\W*{OTHER_DOCUMENT}(?![a-z])")
NUMBER = r"(?:number\b|num(?:ero|mer)?\b\.?|n[ro]\b\.?|n\.? ?°|#|id\b|n[ro](?=\d))"
NUMBERED_INVOICE = either(
    r"(?:tax ?)?inv(?:oice)?\.?|credit note",
    rf"{GERMAN_INVOICE}s?|rechn\.|r[eg]\.?(?=-)|gutschrifts?",
    r"facture|avoir|factura|factuur|fattura|faktura(?: vat)?",
)
INVOICE_NUMBER = any_of(
    rf"(?<![a-z]){NUMBERED_INVOICE}[ \t-]*(?:\(\w+\) ?)?{NUMBER}",
    rf"{NUMBER} ?(?:de |d')?(?:la )?(?:facture|factura|avoir)\b",
)
NUMBERED_RECEIPT = r"(?:receipt|rcpt|bill|doc(?:ument)?\.?|slip|cash sales?|beleg|bon|quittungs?|ticket|recu|recibo)"
RECEIPT_NUMBER = re.compile(rf"(?<![a-z]){NUMBERED_RECEIPT}[ -]*{NUMBER}")
BARE_NUMBER = re.compile(rf"(?:^|(?<=\t)){NUMBER}")
REFERS_BACK = re.compile(r"\b(?:original|previous|from|for|against|re|zur?|ursprung\w*|sur|rectifica\w*)\W*$")

DUE_DATE = any_of(
    r"\bdue\b|\bpay(?:able|ment)? (?:by|before|until)",
    r"fallig|zahlungs(?:ziel|termin|frist)|\b(?:zahlbar|uberweisen|zahlen|zahlung|begleichen)\b.*\bbis\b|verval",
    r"echeance|date limite|(?:payer|regler|payable) avant|vencimiento|\bvence|pagar antes",
)
INVOICE_DATE = any_of(
    r"\b(?:invoice|inv\.?|bill(?:ing)?|receipt|issue|document|tax) date|date of (?:invoice|issue)|\bissued\b|tax point",
    r"(?:rechnungs|beleg|ausstellungs|factuur)-?datum|data (?:fattura|wystawienia)",
    r"date (?:de (?:la )?factur|d'emission|factur)|\bemise? le|fecha (?:de )?(?:la )?(?:factura|emision|expedicion)",
    rf"^\W*{INVOICE}\b.*\d.*\b(?:vom|du|del?|dated|of|van)\W*$",
)
OTHER_DATE = any_of(
    r"deliver|ship|order|period|servi[cz]|expir|valid|birth|print|arriv|depart|check.?(?:in|out)|version|until|since",
    r"paid|liefer|leistung|bestell|auftrag|zeitraum|gultig|skonto|livraison|commande|entrega|pedido|lever",
    r"\b(?:from|to|vom|bis|am|du|au|desde|hasta|op)\W*$",
)
ANY_DATE = any_of(r"\b(?:dated?|datum|fecha)\b", r", (?:den|le|a)\W*$", r"^[a-z]{3,}(?: [a-z]+)?, ?$")
TERMS = any_of(
    r"\b(?:net|within|in|innerhalb(?: von)?|binnen|sous|a|terms:?)\s+(\d{1,3})\s+(?:days|tage|jours|dias|dagen)",
    r"\bnet ?(\d\d)\b(?![.,]\d)",
)
CURRENCY = re.compile(r"^\W*(?:(?:invoice )?currency|(?:rechnungs)?wahrung|devise|moneda|divisa|valuta)\W*$")

SELLER_WORD = either(
    r"(?:bill(?:ed)? |invoice )?from|seller|supplier|vendor|sold by|issued by",
    r"verkaufer|lieferant|rechnungssteller|absender|leverancier|fornitore|sprzedawca",
    r"vendeur|fournisseur|emetteur|emisor|proveedor|vendedor",
)
SELLER = re.compile(rf"^\W*{SELLER_WORD}(?: ?:|\W*$)")
BUYER_WORD = r"(?:to|attn|an|para|customer|client|cliente|buyer|kunde|acheteur|destinataire|destinatario|comprador)"
BUYER_PHRASE = either(
    rf"{BUYER_WORD}(?: name)?(?: ?:|\W*$)",
    r"(?:bill(?:ed)?|ship(?:ped)?|sold|invoiced?|deliver(?:ed)?|issued) to\b|(?:billing|shipping|delivery) address",
    r"kaufer\b|(?:\w+ )?\w*empfanger\b|(?:rechnungs|liefer)(?:adresse|anschrift)|rechnung an\b",
    r"factur(?:er?|ar) a\b|adresse de (?:facturation|livraison)|datos del cliente|nabywca",
)
BUYER = re.compile(rf"^\W*{BUYER_PHRASE}")
FORM = either(
    r"ltd\.?|limited|llc|l\.l\.c\.|llp|plc|inc\.?|incorporated|corp\.?|corporation|& co\.",
    r"g?gmbh(?: ?& ?co\.?(?: kg)?)?|mbh|ag|kg|ohg|gbr|ug|e\.k\.|e\.v\.|b\.?v\.?|n\.v\.|a/s|aps|oy",
    r"s\.?a\.?r\.?l\.?|s\.?a\.?s\.?u?|eurl|s\.a\.(?:u\.)?|s\.l\.?(?:u\.)?|sl|sa|s\.?r\.?l\.?|s\.p\.a\.",
    r"(?:s[do]n\.?\W{0,2})?bhd\.?|s[do]n\.?|berhad|s/b|sb|plt",
)
LEGAL_FORM = re.compile(rf"(?<![\w@./-]){FORM}(?![\w/-])")
TRADE = any_of(
    r"\b(?:enterprises?|trading|company|restaurante?|restoran|cafe|bakery|hotel|stores?|shop|mart|(?:super)?market)\b",
    r"\b(?:pharmacy|hardware|services|solutions|consulting|studio|group|firma|apotheke|boulangerie)\b",
)
REGISTRATION = any_of(
    rf"\b{TAX}[ .-]*(?:id|reg|no|nr|number|#)|\breg(?:istration)?\.? no|\bco(?:mpany)?\.? (?:no|reg)",
    r"\(\w*\d{5,}-?\w\)",
    r"\b(?:steuer-?(?:nummer|nr)|hrb|sire[nt]|rcs|[cn]if|kvk|abn|iban)\b",
    r"\b(?:te[l1](?:efono?|ephone)?|phone|fax)\b|www\.",
)
COMPANY_NUMBER = any_of(r"\bco(?:mpany)?\.? ?(?:no|reg)", r"^\W*[a-z]{0,3}\d{5,}-[a-z]\W*$")
ADDRESS = any_of(
    r"^\W*(?:no|lot|unit|level|suite)\b\W*\w?\d|^\d+[a-z]?[, -]|\b(?!20\d\d\b)\d{4,5}\b",
    r"stras+e\b|\bstr\.|\b(?:street|road|avenue|floor|jalan|rue|calle|avenida|p\.? ?o\.? box|postfach)\b",
)
GREETING = any_of(r"\b(?:welcome|thank|willkommen|danke|bienvenue|merci|bienvenido|gracias|copy|original|page|seite)\b")

# The words above whose misreading would lose a field.
KEY_WORDS = (
    *("total", "subtotal", "grand", "amount", "invoice", "receipt", "round", "rounding", "change", "charge", "tender"),
    *("payable", "payment", "inclusive", "including", "excluding", "discount", "balance", "number", "quantity"),
    *("summe", "gesamt", "betrag", "rechnung", "datum", "nummer", "netto", "brutto"),
    *("facture", "factura", "montant", "importe", "fecha"),
)
BY_PATTERN = {word[:at] + "?" + word[at + 1 :]: word for word in KEY_WORDS for at in range(len(word))}
REAL_WORDS = frozenset([*KEY_WORDS, "brand", "found", "pound", "sound", "vender", "gender", "lumber", "chance"])
SHORT_MISREADINGS = {"0ate": "date", "dale": "date", "bi11": "bill", "bil1": "bill", "6st": "gst"}
SHORT_MISREADINGS |= {"oty": "qty", "gty": "qty", "0ty": "qty", "inci": "incl", "exci": "excl"}


def mend_words(plain: str) -> str:
    """Put right the key words in which OCR has misread one letter, as in "Tota1". The length stays."""
    return re.sub(r"[a-z0-9]{3,}", lambda word: _mended(word[0]), plain)


@lru_cache(maxsize=4096)
def _mended(word: str) -> str:
    if word in REAL_WORDS:
        return word
    patterns = (word[:at] + "?" + word[at + 1 :] for at in range(len(word)))
    return next(filter(None, map(BY_PATTERN.get, patterns)), SHORT_MISREADINGS.get(word, word))


@lru_cache(maxsize=4096)
def role_of(label: str) -> Role | None:
    if len(re.findall("[a-z]{2,}", label)) > LONGEST_LABEL:
        return None
    return next((role for pattern, role in ROLES if pattern.search(label)), None)
