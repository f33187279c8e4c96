/** Offered where the encoding of a file is chosen. Any other that iconv-lite knows can be named. */
export const USUAL_ENCODINGS = [
  ...["UTF-8", "windows-1252", "windows-1250", "windows-1251", "windows-1253", "windows-1254", "windows-1257"],
  ...["ISO-8859-2", "macintosh", "cp850", "Shift_JIS", "GB18030", "Big5", "EUC-KR", "UTF-16LE"],
];
