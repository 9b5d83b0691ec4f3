// Numbers, times and long texts as people read them.

const DAYS = new Intl.DateTimeFormat(undefined, { dateStyle: "medium" });
const MOMENTS = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });
const NUMBERS = new Intl.NumberFormat();

export const day = (time) => DAYS.format(new Date(time));
export const moment = (time) => MOMENTS.format(new Date(time));
export const number = (value) => NUMBERS.format(value);
export const decimal = (value) => value.toFixed(2);
export const count = (amount, one, many = `${one}s`) => `${number(amount)} ${amount === 1 ? one : many}`;

/** "lives_in" becomes "Lives in". */
export function label(name) {
  const words = name.replaceAll("_", " ");
  return words.charAt(0).toUpperCase() + words.slice(1);
}

export function excerpt(text, length = 400) {
  return text.length <= length
    ? text
    : `${text
        .slice(0, length)
        .toWellFormed()
        .replace(/\uFFFD$/, "")
        .trimEnd()}…`;
}

export function countOfRecords({ memories, events, passages }) {
  const counts = [
    [memories, "memory", "memories"],
    [events, "message"],
    [passages, "passage"],
  ];
  const parts = counts.filter(([amount]) => amount).map((each) => count(...each));
  return new Intl.ListFormat("en").format(parts) || "nothing";
}
