//! The file of `--output`. Each row is appended whole as soon as it is ready, in any order. At the
//! end the file is replaced by one that has each file's newest row, in the order of the inputs.
//! An error never takes the place of a result, and what a person wrote stays.
//!
//! It is locked only for each of those steps, so several processes can share it. On Windows a
//! spreadsheet keeps all others out of a file that it shows, and the rows then wait.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{self, BufWriter, Read, Seek, SeekFrom, Write};
use std::mem;
use std::path::{self, Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use songscore_engine::{printable, write_new};
use tempfile::NamedTempFile;

use crate::batch::contents::{BYTE_ORDER_MARK, Contents, Results};
use crate::batch::layout::{Format, Layout, Notes};
use crate::batch::lock::{is_held, locked, patiently_locked};
use crate::batch::sheet::Sheet;
use crate::batch::worker::{Done, Stamps};

pub struct Journal {
    path: PathBuf,
    layout: Layout,
    sheet: Option<Sheet>,
    /// Of the rows that were there when it was opened.
    stamps: Stamps,
    notes: HashMap<String, Notes>,
    results: Results,
    /// Each file's place among this run's inputs.
    numbers: HashMap<String, usize>,
    /// `--force` empties the file only for a result. Until one comes, the errors wait here.
    waiting: Option<Vec<Done>>,
    /// Whether the next row is the first of `--force`.
    is_to_be_emptied: bool,
    /// The key and the text of each row that another program has kept out of the file.
    held: Vec<(String, String)>,
}

impl Journal {
    pub fn open(path: &Path, layout: &Layout, resume: bool, force: bool) -> Result<Self> {
        let mut file = patiently_locked(path)?;
        let is_empty = file.metadata()?.len() == 0;
        ensure!(
            resume || force || is_empty,
            "it exists. Add --resume to go on with it, or --force to replace it."
        );
        let mut journal = Self {
            // Some of Windows' virtual drives cannot say what a path leads to.
            path: dunce::canonicalize(path).or_else(|_| path::absolute(path))?,
            layout: layout.clone(),
            sheet: (layout.format == Format::Csv).then(|| Sheet::plain(layout)),
            stamps: HashMap::new(),
            notes: HashMap::new(),
            results: Results::default(),
            numbers: HashMap::new(),
            waiting: (force && !is_empty).then(Vec::new),
            is_to_be_emptied: false,
            held: Vec::new(),
        };
        if journal.waiting.is_some() {
            return Ok(journal);
        }
        let utf8 = journal.as_utf8(&file)?;
        let contents = Contents::read(utf8.as_ref().map_or(&file, |it| it.as_file()), layout)?;
        utf8.map_or(Ok(()), |utf8| journal.replace(&mut file, utf8))?;
        let contents = match contents {
            Some(contents) => contents,
            None => journal.set_aside(&mut file).map(|()| Contents::default())?,
        };
        journal.cut(&mut file, contents.end, &contents.ending)?;
        for row in contents.lines.into_iter().filter_map(|(_, row)| row) {
            let stamp = row.stamp.filter(|_| !row.is_error());
            journal.stamps.extend(stamp.map(|stamp| (row.key.clone(), (stamp, row.verdict))));
            journal.notes.extend((!row.notes.is_empty()).then_some((row.key, row.notes)));
        }
        (journal.sheet, journal.results) = (contents.sheet.or(journal.sheet), contents.results);
        Ok(journal)
    }

    pub fn take_stamps(&mut self) -> Stamps {
        mem::take(&mut self.stamps)
    }

    /// Returns a line for the user if it is an error, and an earlier result stays in its place, or
    /// if rows begin to wait.
    pub fn append(&mut self, done: Done) -> io::Result<Option<String>> {
        if let (Some(waiting), Some(_)) = (&mut self.waiting, &done.error) {
            waiting.push(done);
            return Ok(None);
        }
        if let Some(errors) = self.waiting.take() {
            self.is_to_be_emptied = true;
            let notes = errors.into_iter().chain([done]).map(|done| self.append(done));
            return Ok(notes.collect::<io::Result<Vec<_>>>()?.into_iter().flatten().next());
        }
        let Done { key, number, text, error, .. } = done;
        let place = self.numbers.entry(key.clone()).or_insert(number);
        *place = number.min(*place);
        if let Some(error) = error.filter(|_| self.results.cover(&key)) {
            return Ok(Some(format!("{} Its earlier results stay.", printable(&error))));
        }
        let Some(text) = text else { return Ok(None) };
        self.held.push((key, text));
        match locked(&self.path) {
            Err(cause) if is_held(&cause) => Ok((self.held.len() == 1).then(|| {
                format!("{} is open in another program, so new rows wait for it.", self.name())
            })),
            file => self.write_held(&mut file?).map(|()| None),
        }
    }

    fn write_held(&mut self, file: &mut File) -> io::Result<()> {
        if mem::take(&mut self.is_to_be_emptied) {
            self.cut(file, 0, "")?;
        }
        for (key, mut text) in self.held.drain(..) {
            if let Some(sheet) = &self.sheet {
                text = sheet.arranged(&text, self.notes.get(&key).unwrap_or(&Notes::new()));
            }
            append(file, &text)?;
        }
        Ok(())
    }

    pub fn finish(mut self) -> Result<()> {
        if !self.held.is_empty() {
            match patiently_locked(&self.path) {
                Err(cause) if is_held(&cause) => return self.save_held_beside(),
                file => self.write_held(&mut file?)?,
            }
        }
        let Some(errors) = &self.waiting else {
            let tidied = self.tidy();
            return tidied
                .context("The results are all written, but they could not be put in order");
        };
        errors.iter().flat_map(|done| &done.error).for_each(|it| eprintln!("{}", printable(it)));
        eprintln!("No file gave a result, so {} was left as it is.", self.name());
        Ok(())
    }

    fn save_held_beside(&self) -> Result<()> {
        let rows = self.held.iter().map(|(_, text)| text.as_str());
        let copy = self.write_beside("rest", self.header() + &String::from_iter(rows))?;
        bail!("{} is still open in another program, so the last rows are in {copy}", self.name())
    }

    /// Other runs' rows stay where they are, and so do those that a person wrote something under.
    fn tidy(&self) -> Result<()> {
        let mut file = patiently_locked(&self.path)?;
        let contents = Contents::read(&file, &self.layout)?;
        let lines = contents.context("another run has changed its columns.")?.lines;
        let first = lines.iter().rposition(|(_, row)| row.is_none()).map_or(0, |note| note + 1);
        let number = |index: usize| self.numbers.get(&lines[index].1.as_ref()?.key);
        let places: Vec<_> = (first..lines.len()).filter(|&at| number(at).is_some()).collect();
        let mut sorted = places.clone();
        sorted.sort_by_key(|&index| number(index));
        let mut parts: Vec<_> = lines.iter().map(|(bytes, _)| bytes).collect();
        places.into_iter().zip(sorted).for_each(|(place, index)| parts[place] = &lines[index].0);
        let end = parts.iter().try_fold(0, |end, part| (part.start == end).then_some(part.end));
        if end == Some(file.metadata()?.len()) {
            return Ok(());
        }

        let mut tidy = BufWriter::new(NamedTempFile::new_in(self.folder())?);
        for part in parts {
            file.seek(SeekFrom::Start(part.start))?;
            io::copy(&mut (&file).take(part.end - part.start), &mut tidy)?;
        }
        let tidy = tidy.into_inner().map_err(io::IntoInnerError::into_error)?;
        Ok(self.replace(&mut file, tidy)?)
    }

    /// Puts `new` in the place of `file`, locked as that is.
    fn replace(&self, file: &mut File, new: NamedTempFile) -> io::Result<()> {
        let (mut new, mut path) = new.into_parts();
        new.set_permissions(file.metadata()?.permissions())?;
        new.sync_all()?;
        let _ = new.lock();
        // Unlike `persist`, this can replace a file that is open on Windows' own disks.
        match fs::rename(&path, &self.path) {
            Ok(()) => *file = new,
            // On its other disks and its servers, the copy stays until the file has all of it.
            Err(_) if cfg!(windows) => {
                path.disable_cleanup(true);
                new.rewind().and_then(|()| file.rewind())?;
                let length = io::copy(&mut new, file)?;
                file.set_len(length).and_then(|()| file.sync_all())?;
                path.disable_cleanup(false);
            }
            Err(cause) => return Err(cause),
        }
        Ok(())
    }

    /// A copy in UTF-8, if it is a spreadsheet's "Unicode text".
    fn as_utf8(&self, mut file: &File) -> Result<Option<NamedTempFile>> {
        let mut bytes = Vec::new();
        file.take(2).read_to_end(&mut bytes)?;
        let Some((utf16, _)) = encoding_rs::Encoding::for_bom(&bytes) else { return Ok(None) };
        file.read_to_end(&mut bytes)?;
        let (text, is_malformed) = utf16.decode_without_bom_handling(&bytes);
        ensure!(!is_malformed, "it is not Unicode text. Save it as CSV in UTF-8.");
        let mut copy = NamedTempFile::new_in(self.folder())?;
        copy.write_all(text.as_bytes())?;
        Ok(Some(copy))
    }

    /// Leaves the first `bytes`, ready for a row to follow.
    fn cut(&self, file: &mut File, bytes: u64, ending: &str) -> io::Result<()> {
        file.set_len(bytes)?;
        append(
            file,
            &if bytes == 0 && self.sheet.is_some() { self.header() } else { ending.into() },
        )
    }

    fn header(&self) -> String {
        self.sheet.iter().flat_map(|_| [BYTE_ORDER_MARK, self.layout.header()]).collect()
    }

    fn set_aside(&self, file: &mut File) -> io::Result<()> {
        file.rewind()?;
        let copy = self.write_beside("earlier", io::read_to_string(file)?)?;
        eprintln!("The columns have changed, so the earlier rows are now in {copy}");
        Ok(())
    }

    /// Returns the new file's name, fit to be shown.
    fn write_beside(&self, what: &str, text: String) -> io::Result<String> {
        let name = format!("{} ({what})", self.path.file_stem().unwrap_or_default().display());
        let extension = if self.sheet.is_some() { "csv" } else { "jsonl" };
        Ok(printable(&write_new(self.folder(), &name, &[(extension, text)])?.to_string_lossy()))
    }

    fn name(&self) -> String {
        printable(&self.path.to_string_lossy())
    }

    fn folder(&self) -> &Path {
        self.path.parent().expect("a file is in a folder")
    }
}

/// Leaves no part of `text` behind if it fails.
fn append(file: &mut File, text: &str) -> io::Result<()> {
    let end = file.seek(SeekFrom::End(0))?;
    // A network disk says that it is full only when it is synchronised.
    let written = file.write_all(text.as_bytes()).and_then(|()| file.sync_data());
    written.inspect_err(|_| drop(file.set_len(end)))
}
