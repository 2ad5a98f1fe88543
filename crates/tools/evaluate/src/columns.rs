//! Tables as plain text.

/// Rows of equally many cells, aligned. Each ends with a newline.
pub fn columns<Row: AsRef<[String]>>(rows: &[Row]) -> String {
    let mut lines = vec![String::new(); rows.len()];
    for column in 0..rows.first().map_or(0, |row| row.as_ref().len()) {
        let cells = || rows.iter().map(|row| &row.as_ref()[column]);
        let width = cells().map(|cell| cell.chars().count()).max().unwrap_or(0);
        for (line, cell) in lines.iter_mut().zip(cells()) {
            line.extend([cell.as_str(), &" ".repeat(width + 2 - cell.chars().count())]);
        }
    }
    lines.iter().flat_map(|line| [line.trim_end(), "\n"]).collect()
}
