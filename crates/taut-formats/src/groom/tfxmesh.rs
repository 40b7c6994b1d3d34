//! TressFX's skinned collision meshes, which are text.

use taut_scene::{Mesh, Skin, Vec3};

use crate::{Diagnostic, Result};

/// A line that is neither blank nor a comment, and its number.
type Line<'a> = (usize, &'a str);

pub(super) fn read(text: &str) -> Result<(Mesh, Skin)> {
    let mut lines =
        (1..).zip(text.lines().map(str::trim)).filter(|(_, line)| !line.is_empty() && !line.starts_with('#'));
    let bones = section(&mut lines, "numOfBones", |line| {
        Ok(line.split_once(char::is_whitespace).map_or("", |(_, name)| name.trim()).to_owned())
    })?;
    let vertices = section(&mut lines, "numOfVertices", |line| {
        let row: [f64; 15] = numbers(line)?;
        let mut weights = [(0, 0.0); 4];
        for slot in (0..4).filter(|slot| row[11 + slot] > 0.0 && !bones.is_empty()) {
            weights[slot] = (index(row[7 + slot], bones.len(), "bone")?, row[11 + slot] as f32);
        }
        Ok((Vec3::new(row[1], row[2], row[3]), weights))
    })?;
    let triangles = section(&mut lines, "numOfTriangles", |line| {
        let [_, a, b, c] = numbers(line)?.map(|number| index(number, vertices.len(), "vertex"));
        Ok([a?, b?, c?])
    })?;
    if let Some((number, line)) = lines.next() {
        let problem = Diagnostic::new("this follows the last triangle").at_line(number).value(line);
        return Err(problem.cure("remove it, or correct numOfTriangles"));
    }
    let (vertices, weights) = vertices.into_iter().unzip();
    Ok((Mesh::new(vertices, triangles), Skin::new(bones, weights)))
}

/// A heading with a count, and that many lines.
fn section<'a, T>(
    lines: &mut impl Iterator<Item = Line<'a>>,
    heading: &str,
    read: impl Fn(&str) -> Result<T>,
) -> Result<Vec<T>> {
    let cut_off = |problem: String| Diagnostic::new(problem).cure("it is cut off, so copy or export it again");
    let (number, line) = lines.next().ok_or_else(|| cut_off(format!("the file ends before {heading}")))?;
    let Some(count) = line.strip_prefix(heading).and_then(|count| count.trim().parse::<usize>().ok()) else {
        let problem = Diagnostic::new(format!("`{heading}` and a count should come here")).at_line(number).value(line);
        return Err(problem.cure("check the count before it, or export the mesh again"));
    };
    let items = lines.take(count).map(|(number, line)| read(line).map_err(|error| error.at_line(number).value(line)));
    let items = items.collect::<Result<Vec<T>>>()?;
    if items.len() < count {
        return Err(cut_off(format!("the file ends after {} of them", items.len())).at_line(number).value(line));
    }
    Ok(items)
}

fn numbers<const N: usize>(line: &str) -> Result<[f64; N]> {
    let parsed = line.split_whitespace().map(|word| word.parse().ok().filter(|number: &f64| number.is_finite()));
    let row = parsed.collect::<Option<Vec<f64>>>().and_then(|row| row.try_into().ok());
    row.ok_or_else(|| Diagnostic::new(format!("this is not {N} finite numbers")).cure("export the mesh again"))
}

fn index(number: f64, count: usize, kind: &str) -> Result<u32> {
    if number.fract() == 0.0 && (0.0..count as f64).contains(&number) {
        return Ok(number as u32);
    }
    Err(Diagnostic::new(format!("there is no {kind} {number}")).cure(format!("give a whole number below {count}")))
}
