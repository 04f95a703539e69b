//! The check digits of Aadhaar numbers and IBANs. Luhn's is kept as running sums in `numbers`.

/// Verhoeff's check over digit values: a product in the dihedral group of order 10.
pub(crate) fn verhoeff(digits: &[u8]) -> bool {
    // The permutation (0 1 5 8 9 4 2 7)(3 6), applied once for each place from the right.
    const CYCLE: [u8; 8] = [0, 1, 5, 8, 9, 4, 2, 7];
    const PLACE_IN_CYCLE: [usize; 10] = [0, 1, 6, 0, 5, 2, 0, 7, 3, 4];
    let product = digits.iter().rev().enumerate().fold(0, |product, (place, &digit)| {
        let digit = match digit {
            3 | 6 if place % 2 == 1 => 9 - digit,
            3 | 6 => digit,
            _ => CYCLE[(PLACE_IN_CYCLE[usize::from(digit)] + place) % 8],
        };
        let turn = if product < 5 { product + digit } else { product + 10 - digit };
        turn % 5 + if (product < 5) == (digit < 5) { 0 } else { 5 }
    });
    product == 0
}

/// Appends a digit, or a capital as 10 to 35, to a decimal number, as ISO 13616 spells an IBAN.
pub(crate) fn append_code(number: u64, byte: u8) -> u64 {
    let (shift, value) = if byte.is_ascii_digit() { (10, byte - b'0') } else { (100, byte - b'A' + 10) };
    number * shift + u64::from(value)
}
