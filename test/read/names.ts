import { type Dice, oneOf } from "../sql/random-data.ts";

/** By locale, names with the letters that its order is particular about. */
const NAMES: Readonly<Record<string, string>> = {
  "en-US": "O'Brien Obama McAllister MacLeod de-la-Cruz Zoë Zoe Émile Ægir Œuvre 3M 10th 9th #1 (Old) A&B 😀 _x",
  "de-DE": "Arndt Ärzte Aerzte Özil Müller Mueller Muller Maße Masse Straße STRAẞE Übel Zander",
  "de-DE-u-co-phonebk": "Ärzte Aerzte Affe Göbel Goethe Götz Goldmann Müller Mueller Muffler",
  "sv-SE": "Åberg Ärzte Öberg Zander Wallin Vallin Über Yngve Ødegaard Ægir Þór",
  "da-DK": "Aalborg Åberg aabenraa AAGE Abel Ærø Øster Zahle Haag Über Yde",
  "nb-NO": "Aasen Ås Ærlig Øye Zahl Haakon Håkon Đuro",
  "fr-CA": "cote côte coté côté Élise Elise Œil Noël Noel pêche péché",
  "es-ES": "Ñandú Nuñez Núñez Nuno Ochoa Llano Luna Chávez Cruz",
  "cs-CZ": "Chalupa CHYBA cHa Hrubý Cibulka Čapek Ivan Řezáč Rybář Šťastný Žák",
  "hu-HU": "Csaba Cukor Dzsida Dzurilla Dezső Gyula Gulyás Nagy meggy asszony Szabó Zsolt Őri Ödön Ügyes",
  "pl-PL": "Łukasz Lucyna Mazur Żak Źródło Zając Świątek Sowa Ćma Ósemka",
  "tr-TR": "Işık İpek ılık iyi Çelik Can Ğ Şahin Öz Ünal",
  "lt-LT": "Ylius Ignas Jonas Įlanka Čiurlionis Šarūnas Žemaitė",
  "et-EE": "Zirk Tamm Saar Šmidt Õun Äär Öö Üle Xenia Wiiralt",
  "hr-HR": "Džamić Dabar Đurić Ljubić Lukić Njegoš Novak Ćosić Čačić",
  "vi-VN": "Nguyễn Nguyên Đặng Dương Ân Ăn Ánh Ảnh Ơn Ưng Trần",
  "ru-RU": "Егор Ёжик Ежов Жук Йошкар Иванов Яков Щукин Smith",
  "uk-UA": "Ґудзь Гнатюк Євген Іван Їжак Йосип Ирій",
  "el-GR": "Άλφα Αλέξης Ωμέγα Σοφία Οδυσσέας ΐ Smith",
  "he-IL": "אברהם כהן לוי שָׂרָה שרה צ׳רלי Smith",
  "ar-EG": "أحمد احمد إبراهيم آمنة مُحَمَّد محمد فاطمة ليلى ٣",
  "hi-IN": "अमित आशा क्षमा कृष्ण ज़ोया जया शर्मा संजय",
  "th-TH": "เกษม กมล แก้ว ไก่ ไข่ โชค สมชาย น้ำ ก-ข",
  "zh-CN": "阿宝 李四 王五 张三 重庆 重要 沈阳 曾 欧阳 Lǐ Li Smith",
  "zh-TW": "丁一 王五 陳大文 林 黃 張三 龔 Smith",
  "ja-JP": "さとう サトウ ｻﾄｳ ざとう きゃく きやく カード かあど いすゞ 佐藤 鈴木 高橋 佐々木",
  "ko-KR": "김민수 이영희 박 가 각 가나 金 李 ㄱ Smith",
  "en-u-kn-kf-upper": "Room2 room2 Room10 Room010 Room9b 100 20 0 v1.10 v1.9",
};

export const LOCALES: readonly string[] = Object.keys(NAMES);

const wordsOf = (locale: string): string[] => (NAMES[locale] ?? "").split(" ");

/** The locale's own names, and then pieces of them in any case, alone and joined, with some from other languages. */
export function randomNames(dice: Dice, locale: string, count: number): string[] {
  const piece = (): string => {
    const word = [...oneOf(dice, wordsOf(dice(5) === 0 ? oneOf(dice, LOCALES) : locale))];
    const start = word.slice(0, 1 + dice(word.length + 2)).join("");
    return oneOf(dice, [start, start, start.toLowerCase(), start.toUpperCase()]);
  };
  const name = (): string => Array.from({ length: 1 + dice(3) }, piece).join(oneOf(dice, ["", " ", "-", ", "]));
  return [...wordsOf(locale), ...Array.from({ length: count }, name)].map((one) => one.normalize());
}
