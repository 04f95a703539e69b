//! The one rule for fields whose content no view shows and no run stores.

use followspot_policy::is_within;
use followspot_text::words;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

const WORDS: [&str; 19] = [
    "card", "cc", "cvv", "cvc", "csc", "otp", "pin", "ssn", "aadhaar", "aadhar", "pan", "passcode",
    "password", "passwd", "pwd", "iban", "secret", "token", "csrf",
];
const FRAGMENTS: [&str; 14] = [
    "cardnum",
    "creditcard",
    "ccnum",
    "cvv2",
    "cardno",
    "panno",
    "aadhaarno",
    "securitycode",
    "verificationcode",
    "onetimecode",
    "onetimepass",
    "authenticationcode",
    "2fa",
    "totp",
];
const PAYMENT_HOSTS: [&str; 18] = [
    "stripe.com",
    "paypal.com",
    "braintreegateway.com",
    "adyen.com",
    "checkout.com",
    "razorpay.com",
    "paytm.com",
    "payu.com",
    "squareup.com",
    "squarecdn.com",
    "worldpay.com",
    "cybersource.com",
    "klarna.com",
    "mollie.com",
    "recurly.com",
    "bluesnap.com",
    "payu.in",
    "authorize.net",
];

/// What is known about a field, apart from its value.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase", default)]
#[ts(export, export_to = "page.ts")]
pub struct FieldHints {
    /// The role that reads give it, such as `textbox`.
    pub role: String,
    /// Its label.
    pub name: String,
    /// An input's type, or the tag of another field. A revealed password is still `password`.
    pub input_type: String,
    /// Its `autocomplete` attribute.
    pub autocomplete: String,
    /// Its `name`, `id`, `aria-label` and `placeholder` attributes.
    pub attributes: Vec<String>,
    /// The host of its frame.
    pub host: String,
}

/// Whether a name, id, label or placeholder gives a field away as private.
pub fn is_telling(text: &str) -> bool {
    let words: Vec<_> = words::of_identifier(text).collect();
    let is_word = |word: &String| {
        let stem = word.trim_end_matches(|c: char| c.is_ascii_digit());
        word.len() - stem.len() <= 2 && WORDS.contains(&stem)
    };
    // A fragment starts a word, or is long enough to be no accident inside a generated id.
    let has_fragment = |fragment: &&str| {
        if fragment.len() > 4 {
            words.concat().contains(fragment)
        } else {
            words.iter().any(|word| word.starts_with(fragment) && word.len() <= 8)
        }
    };
    words.iter().any(is_word) || FRAGMENTS.iter().any(has_fragment)
}

impl FieldHints {
    pub fn is_private(&self) -> bool {
        let autocomplete = self.autocomplete.to_ascii_lowercase();
        let declared = autocomplete.split_whitespace().any(|token| {
            token.starts_with("cc-") || matches!(token, "one-time-code" | "current-password" | "new-password")
        });
        declared
            || self.input_type == "password"
            || self.attributes.iter().chain([&self.name]).any(|text| is_telling(text))
            || PAYMENT_HOSTS.iter().any(|host| is_within(self.host.trim_end_matches('.'), host))
    }

    /// Whether a private field's value should also be struck where the page repeats it. A card's
    /// year, or its holder's name, would take ordinary text with it.
    pub fn is_worth_striking(&self, value: &str) -> bool {
        let common = ["cc-name", "cc-given", "cc-family", "cc-exp", "cc-type"];
        let coded = value.chars().any(|c| c.is_ascii_digit()) || self.autocomplete.contains("one-time-code");
        value.chars().count() >= 4
            && (self.input_type == "password" || (coded && self.input_type != "select"))
            && !common.iter().any(|token| self.autocomplete.contains(token))
    }
}
