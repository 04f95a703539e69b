//! The check digits of Aadhaar numbers and IBANs. Luhn's is kept as running sums in `numbers`.

/// Verhoeff's check over digit values: a product in the dihedral group of order 10.
pub(crate) fn verhoeff(digits: &[u8]) -> bool {
    const STEP: [u8; 10] = [1, 5, 7, 6, 2, 8, 3, 0, 9, 4];
    let product = digits.iter().rev().enumerate().fold(0, |product, (place, &digit)| {
        let digit = (0..place % 8).fold(digit, |d, _| STEP[usize::from(d)]);
        let turn = if product < 5 { product + digit } else { product + 10 - digit };
        turn % 5 + if (product < 5) == (digit < 5) { 0 } else { 5 }
    });
    product == 0
}

/// Appends a digit or capital to a remainder modulo 97, as ISO 13616 spells them.
pub(crate) fn mod97(remainder: u32, byte: u8) -> u32 {
    if byte.is_ascii_digit() {
        (remainder * 10 + u32::from(byte - b'0')) % 97
    } else {
        (remainder * 100 + u32::from(byte - b'A') + 10) % 97
    }
}
