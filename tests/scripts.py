"""Made pages in scripts that our model does not read. The texts are model-written, and checked by no native reader."""

from pathlib import Path

from PIL import Image, ImageDraw, ImageFilter, ImageFont

NOTO = Path("/usr/share/fonts/truetype/noto")
FONTS = {
    "ara": "NotoNaskhArabic-Regular.ttf",
    "heb": "NotoSansHebrew-Regular.ttf",
    "tha": "NotoSansThai-Regular.ttf",
    "hin": "NotoSansDevanagari-Regular.ttf",
    "kor": "../../opentype/noto/NotoSansCJK-Regular.ttc",
}
TEXTS = {
    "rus": """Паром отходит от северной пристани каждое утро
и возвращается до вечернего прилива. Билеты можно
купить в конторе порта или у капитана. Зимой
расписание меняется, и первый рейс отменяют.
Жители острова просили совет сохранить ранний рейс,
потому что дети ездят на нём в школу.""",
    "ell": """Το πλοίο φεύγει από τη βόρεια προβλήτα κάθε πρωί
και επιστρέφει πριν από το βράδυ. Τα εισιτήρια
πωλούνται στο γραφείο του λιμανιού. Τον χειμώνα
το πρόγραμμα αλλάζει και το πρώτο ταξίδι ακυρώνεται.
Οι κάτοικοι του νησιού ζήτησαν από το συμβούλιο
να κρατήσει το πρωινό δρομολόγιο για το σχολείο.""",
    "ara": """تغادر السفينة من الرصيف الشمالي كل صباح
وتعود قبل المساء إلى الميناء القديم
يمكن شراء التذاكر من مكتب الميناء أو من القبطان
في الشتاء يتغير الجدول وتلغى الرحلة الأولى
طلب سكان الجزيرة من المجلس إبقاء الرحلة المبكرة
لأن الأطفال يذهبون بها إلى المدرسة""",
    "heb": """המעבורת יוצאת מהרציף הצפוני בכל בוקר
וחוזרת אל הנמל הישן לפני הערב
אפשר לקנות כרטיסים במשרד הנמל או אצל רב החובל
בחורף לוח הזמנים משתנה וההפלגה הראשונה מבוטלת
תושבי האי ביקשו מהמועצה לשמור על ההפלגה המוקדמת
כי הילדים נוסעים בה לבית הספר""",
    "kor": """배는 매일 아침 북쪽 부두에서 출발하여
저녁이 되기 전에 항구로 돌아옵니다.
표는 항구 사무소나 선장에게서 살 수 있습니다.
겨울에는 시간표가 바뀌고 첫 배가 취소됩니다.
섬 주민들은 아이들이 학교에 가야 하므로
이른 배를 유지해 달라고 요청했습니다.""",
    "tha": """เรือออกจากท่าเรือทางเหนือทุกเช้า
และกลับมาถึงท่าเรือเก่าก่อนค่ำ
ซื้อตั๋วได้ที่สำนักงานท่าเรือหรือกับกัปตัน
ในฤดูหนาวตารางเดินเรือจะเปลี่ยนไป
ชาวเกาะขอให้สภาคงเที่ยวเรือตอนเช้าไว้
เพราะเด็กต้องนั่งเรือไปโรงเรียน""",
    "hin": """नाव हर सुबह उत्तरी घाट से चलती है
और शाम से पहले पुराने बंदरगाह लौट आती है
टिकट बंदरगाह के कार्यालय में मिलते हैं
सर्दियों में समय बदल जाता है और पहली नाव नहीं चलती
द्वीप के लोगों ने परिषद से सुबह की नाव रखने को कहा
क्योंकि बच्चे उसी से स्कूल जाते हैं""",
    "vie": """Chuyến phà rời bến phía bắc vào mỗi buổi sáng
và trở về trước khi thủy triều lên. Vé được bán
tại văn phòng cảng hoặc trên tàu. Vào mùa đông,
lịch chạy thay đổi và chuyến đầu tiên bị hủy.
Người dân trên đảo đã đề nghị hội đồng giữ lại
chuyến sớm vì trẻ em cần đi học.""",
}


def page_in(language, text=None, degrees=0.7):
    """Type of 11 points at 200 dpi, a little askew and blurred."""
    font = ImageFont.truetype(NOTO / FONTS.get(language, "NotoSerif-Regular.ttf"), 30)
    picture, leftwards = Image.new("L", (1100, 520), 245), language in ("ara", "heb")
    for number, line in enumerate((text or TEXTS[language]).split("\n")):
        place = (1020 if leftwards else 80, 100 + 56 * number)
        ImageDraw.Draw(picture).text(place, line, 20, font, anchor="rs" if leftwards else "ls")
    return picture.rotate(degrees, Image.Resampling.BICUBIC, fillcolor=245).filter(ImageFilter.GaussianBlur(0.6))
