// Seeded texts that each hold one value in the shape of a secret. Checksums are left to chance, so about one
// number in ten is a card and the rest are near misses.
let state = 20_240_229;

function below(limit: number): number {
  state = (Math.imul(state, 1_664_525) + 1_013_904_223) >>> 0;
  return Math.floor((state / 2 ** 32) * limit);
}

const pick = <T>(choices: ArrayLike<T>): T => choices[below(choices.length)]!;
const oneOf = (words: string): string => pick(words.split(" "));
const some = (alphabet: string, min: number, max = min): string =>
  Array.from({ length: min + below(max - min + 1) }, () => pick(alphabet)).join("");

const DIGITS = "0123456789";
const UPPER = "ABCDEFGHIJKLMNOPQRSTUVWXYZ";
const LOWER = UPPER.toLowerCase();
const ALNUM = DIGITS + UPPER + LOWER;
const digits = (...lengths: number[]) => lengths.map((length) => some(DIGITS, length));
const anyCase = (word: string) => pick([word, word.toUpperCase(), word[0]!.toUpperCase() + word.slice(1)]);
const email = () =>
  `${some(LOWER, 1)}${some(`${ALNUM}._+-`, 0, 12)}@${some(LOWER, 2, 9)}.${oneOf("com co.uk museum io")}`;

function iban(): string {
  const [country, account] = [some(UPPER, 2), some(UPPER, 0, 4) + some(DIGITS, 12, 22)];
  const number = BigInt(
    `${account}${country}00`.replaceAll(/[A-Z]/g, (letter) => String(parseInt(letter, 36))),
  );
  const whole = country + String(98n - (number % 97n)).padStart(2, "0") + account;
  return pick([whole, whole.match(/.{1,4}/g)!.join(" ")]);
}

const SECRETS: (() => string)[] = [
  email,
  iban,
  () =>
    `-----BEGIN ${pick(["", "RSA ", "OPENSSH "])}PRIVATE KEY-----\n${some(ALNUM, 64)}${pick(["", "\n-----END PRIVATE KEY-----"])}`,
  () => `eyJ${some(ALNUM, 6, 30)}.eyJ${some(ALNUM, 6, 60)}.${some(ALNUM, 6, 43)}`,
  () => `${anyCase(oneOf("bearer basic"))} ${some(DIGITS, 1)}${some(`${ALNUM}._~+/=-`, 12, 40)}`,
  () =>
    oneOf(
      "sk- sk-proj- ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ xoxb- xoxp- xapp-1- sk_live_ rk_test_ whsec_ AIza npm_",
    ) + some(ALNUM, 8, 70),
  () => oneOf("AKIA ASIA AGPA AIDA AROA ANPA ANVA AIPA") + some(UPPER + DIGITS, 15, 17),
  () => {
    const names =
      "pass password passwords passwd passphrase pwd secret api_key apikey api-key access_token authtoken";
    const name = anyCase(oneOf(`${names} refresh-token client_secret private_key credentials db_password`));
    return name + pick(["=", ": ", " = ", '":"', "='"]) + some(`${ALNUM}!#$*`, 2, 20);
  },
  () => {
    const name = oneOf(
      "token csrf_token X-Amz-Signature key code session sessionid sid auth authorization sig otp jwt page",
    );
    return `https://a.example/cb${pick(["?", "?a=1&", "#"])}${name}=${some(`${ALNUM}-._`, 1, 30)}${pick(["", "&next=home"])}`;
  },
  () =>
    some("23456", 1) +
    digits(...pick([[3, 4, 4, 4], [3, 6, 5], [12], [15], [18]])).join(pick([" ", "-", ""])),
  () => digits(3, 2, 4).join("-"),
  () => pick(["", "Aadhaar ", "UID: "]) + digits(4, 4, 4).join(pick([" ", "-", ""])),
  () => some(UPPER, 5) + some(DIGITS, 4) + some(UPPER, 1),
  () => `+${digits(1 + below(3), 2 + below(3), 3, below(5)).join(pick([" ", "-", ".", ""]))}`,
  () => pick(["", "0", "91 ", "+91-"]) + digits(5, 5).join(pick([" ", "-", ""])),
  () => pick([`(${digits(3)[0]}) ${digits(3, 4).join("-")}`, digits(3, 3, 4).join(pick([" ", "-", "."]))]),
  () => Buffer.from(`contact ${email()} soon`).toString(pick(["base64", "base64url"] as const)),
];

const escaped = (as: (code: number) => string) => (text: string) =>
  text.replaceAll(/[@= ]/g, (c) => as(c.charCodeAt(0)));
const SPELLINGS = [
  String,
  String,
  String,
  encodeURIComponent,
  (text: string) => encodeURIComponent(encodeURIComponent(text)),
  escaped((code) => `&#${code};`),
  escaped((code) => `\\u00${code.toString(16)}`),
];
const SETTINGS = [
  "…",
  "Please use … today.",
  '{"v": "…", "n": 3}',
  "(…)",
  "<td>…</td>",
  "line one\n…\nline two",
  "Grüße: …, 谢谢",
];

export function corpus(size: number): string[] {
  return Array.from({ length: size }, () =>
    pick(SETTINGS).replace("…", () => pick(SPELLINGS)(pick(SECRETS)())),
  );
}
