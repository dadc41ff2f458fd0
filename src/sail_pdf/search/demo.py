"""Four short company documents, and a question for them."""

DEMO_QUESTION = "What happens if a customer is charged twice?"
DEMO_DOCUMENTS = {
    "billing-policy.pdf": [
        "Billing policy: invoices. We invoice on the first working day of each month, in the currency of the "
        "contract. Payment is due within 30 days. An invoice can be corrected only by a credit note.",
        "Billing policy: duplicate payments. When the same invoice is paid or debited two times, we refund the second "
        "payment to the customer's card within five working days. No fee is kept, and no request is needed.",
        "Billing policy: late payment. A reminder goes out after 7 days and again after 21. After 45 days the "
        "account becomes read-only until the balance is settled.",
    ],
    "incident-report.pdf": [
        "Incident report INC-2041: summary. On 12 March a fault in the payment service charged 214 customers twice. "
        "All of them had their money back by 15 March, with an apology by email.",
        "Incident report INC-2041: timeline. At 09:02 a new release of the payment service went live. It shortened "
        "the time that we wait for the bank from thirty seconds to five. At 09:40 the bank slowed down under its "
        "morning load, and our requests began to time out although the bank went on to accept them. The retry job "
        "took each of these for a failure and sent it again under a new key, so the bank saw two separate orders. "
        "At 10:15 the support desk noticed a run of similar complaints and paged the engineer on call. She stopped "
        "the retry job at 10:31 and rolled the release back at 10:48. By noon the finance team had matched the "
        "bank's statement against our ledger and listed every account affected. No alert fired at any point, "
        "because each request, taken alone, had succeeded. The status page was updated at 12:20, later than our own "
        "rules allow. In the afternoon the team replayed the morning's traffic against a test system, reproduced "
        "the fault on the first attempt, and confirmed that no other service shares the retry code. The next day "
        "we asked the bank how long it keeps the key of an order, and learned that it is a full week, which is ample. "
        "We also went through the records of the past twelve months for earlier cases of the same kind, and found "
        "none. The corrected release went out on 14 March, to one region first, and to all others a day later. The "
        "review meeting took place on 19 March, with engineering, finance and support present.",
        "Incident report INC-2041: actions. Retries now keep the key of the first attempt. A nightly job compares "
        "the ledger with the bank's statement. Timeouts can be changed only after a review.",
    ],
    "onboarding-guide.pdf": [
        "Onboarding guide: your first day. Collect your laptop and badge at reception. Your buddy will show you "
        "round and help you set up two-factor sign-in.",
        "Onboarding guide: time off. You have 28 days of paid leave a year. Ask your manager two weeks ahead, and "
        "report sickness before ten in the morning.",
    ],
    "data-retention.pdf": [
        "Data retention: periods. Accounting records are kept for seven years, support tickets for two, and server "
        "logs for 90 days. Backups expire after 35 days.",
        "Data retention: erasure. Anyone may ask us to delete their personal data. We do so within a month, except "
        "for what the law obliges us to keep.",
    ],
}


def write_documents(folder: str) -> None:
    from fpdf import FPDF  # slow to import

    for name, pages in DEMO_DOCUMENTS.items():
        pdf = FPDF()
        pdf.set_font("helvetica", size=12)
        for text in pages:
            pdf.add_page()
            pdf.multi_cell(0, 7, text, align="L")
        pdf.output(f"{folder}/{name}")
