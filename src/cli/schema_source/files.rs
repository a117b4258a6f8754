//! Follows the references between schema files on disk. Nothing is fetched from a URL.

use std::cell::OnceCell;
use std::fs;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use anyhow::{Context, bail};
use compound_schema::{Format, Import, Schema, protobuf};
use foldhash::HashMap;
use percent_encoding::percent_decode_str;

use super::{avro_names, json_refs};

const MAX_CHAIN: usize = 100;

/// A schema file and the files that it refers to. A file that is reached twice is shared.
pub struct SchemaFile {
    pub path: PathBuf,
    pub format: Format,
    pub text: String,
    pub references: Vec<FileReference>,
    parsed: OnceCell<Arc<Schema>>,
}

pub struct FileReference {
    /// The Avro full name, the `$ref` without its fragment, or the Protobuf import path.
    pub name: String,
    pub file: Rc<SchemaFile>,
}

impl SchemaFile {
    pub fn schema(&self) -> anyhow::Result<Arc<Schema>> {
        if let Some(schema) = self.parsed.get() {
            return Ok(schema.clone());
        }
        let import = |FileReference { name, file }: &FileReference| {
            file.schema().map(|schema| Import { name: name.clone(), schema })
        };
        let imports = self.references.iter().map(import).collect::<Result<_, _>>()?;
        let schema = Schema::parse_with_imports(self.format, &self.text, imports)
            .with_context(|| self.path.display().to_string())?;
        Ok(self.parsed.get_or_init(|| Arc::new(schema)).clone())
    }
}

pub fn load(path: &Path, format: Format, include: &[PathBuf]) -> anyhow::Result<Rc<SchemaFile>> {
    let folders = [folder_of(path)].into_iter().chain(include.iter().map(PathBuf::as_path));
    let mut loader = FileLoader {
        format,
        folders: folders.collect(),
        chain: Vec::new(),
        loaded: HashMap::default(),
        catalogs: HashMap::default(),
    };
    loader.load(path)
}

struct FileLoader<'a> {
    format: Format,
    /// Searched after the folder of the file that holds the reference.
    folders: Vec<&'a Path>,
    /// The files being loaded, outermost first, each with its real path.
    chain: Vec<(PathBuf, PathBuf)>,
    loaded: HashMap<PathBuf, Rc<SchemaFile>>,
    catalogs: HashMap<PathBuf, FolderIndex>,
}

/// The files of one folder by the Avro names or `$id`s that they declare.
type FolderIndex = HashMap<String, Vec<DeclaredName>>;

struct DeclaredName {
    path: PathBuf,
    is_nested: bool,
}

impl FileLoader<'_> {
    fn load(&mut self, path: &Path) -> anyhow::Result<Rc<SchemaFile>> {
        let shown = || path.display().to_string();
        let real_path = path.canonicalize().with_context(shown)?;
        if let Some(file) = self.loaded.get(&real_path) {
            return Ok(file.clone());
        }
        self.check_chain(path, &real_path)?;
        let text = read(path).with_context(shown)?;
        let found = self.find_references(path, &text).with_context(shown)?;

        self.chain.push((path.to_owned(), real_path.clone()));
        let load = |(name, path): (String, PathBuf)| {
            self.load(&path).map(|file| FileReference { name, file })
        };
        let references = found.into_iter().map(load).collect::<Result<_, _>>()?;
        self.chain.pop();

        let (path, format) = (path.to_owned(), self.format);
        let file = Rc::new(SchemaFile { path, format, text, references, parsed: OnceCell::new() });
        self.loaded.insert(real_path, file.clone());
        Ok(file)
    }

    fn check_chain(&self, path: &Path, real_path: &Path) -> anyhow::Result<()> {
        if let Some(start) = self.chain.iter().position(|open| open.1 == real_path) {
            let cycle = self.chain[start..].iter().map(|open| open.0.as_path()).chain([path]);
            let cycle = Vec::from_iter(cycle.map(Path::to_string_lossy)).join(" -> ");
            bail!("schema files cannot refer to each other in a cycle: {cycle}");
        }
        if self.chain.len() > MAX_CHAIN {
            bail!("{}: it ends a chain of more than {MAX_CHAIN} references", path.display());
        }
        Ok(())
    }

    /// A name or a URL that no file declares is left for the parser, which can say where it is used.
    fn find_references(
        &mut self,
        from: &Path,
        text: &str,
    ) -> anyhow::Result<Vec<(String, PathBuf)>> {
        let mut found = Vec::new();
        match self.format {
            Format::Protobuf => {
                for name in protobuf::import_paths(text) {
                    found.push((name.clone(), self.file_at(from, &name)?));
                }
            }
            Format::Avro => {
                for candidates in avro_names::scan(text).undefined() {
                    found.extend(self.file_declaring(from, &candidates)?);
                }
            }
            Format::Json => {
                for (written, full) in json_refs::scan(text).external() {
                    let name = percent_decode_str(&written).decode_utf8_lossy();
                    let by_path =
                        url::Url::parse(&written).is_err().then(|| self.file_at(from, &name));
                    let path = match by_path {
                        Some(Ok(path)) => Some(path),
                        _ if let Some((_, path)) = self.file_declaring(from, &[full])? => {
                            Some(path)
                        }
                        _ => by_path.transpose()?,
                    };
                    found.extend(path.map(|path| (written, path)));
                }
            }
        }
        found.sort();
        found.dedup();
        Ok(found)
    }

    fn search_path(&self, from: &Path) -> Vec<PathBuf> {
        let folders = [folder_of(from)].into_iter().chain(self.folders.iter().copied());
        folders.map(Path::to_owned).collect()
    }

    fn file_at(&self, from: &Path, name: &str) -> anyhow::Result<PathBuf> {
        let mut paths = self.search_path(from).into_iter().map(|folder| folder.join(name));
        paths.find(|path| path.is_file()).with_context(|| {
            format!("it refers to `{name}`, which is not beside it; name its folder with --include")
        })
    }

    /// The first of `names` that a file declares, and that file.
    fn file_declaring(
        &mut self,
        from: &Path,
        names: &[String],
    ) -> anyhow::Result<Option<(String, PathBuf)>> {
        for name in names {
            for folder in self.search_path(from) {
                let catalog = self
                    .catalogs
                    .entry(folder)
                    .or_insert_with_key(|folder| catalog(folder, self.format));
                let Some(declarations) = catalog.get(name) else { continue };
                // A file that is the type wins over those that only hold a copy of it.
                let all_nested = declarations.iter().all(|declaration| declaration.is_nested);
                let best = declarations.iter().filter(|d| d.is_nested == all_nested);
                match Vec::from_iter(best.map(|declaration| &declaration.path))[..] {
                    [first, second, ..] => {
                        bail!("both {} and {} declare `{name}`", first.display(), second.display())
                    }
                    [only] => return Ok(Some((name.clone(), only.clone()))),
                    [] => {}
                }
            }
        }
        Ok(None)
    }
}

/// Files that cannot be read declare nothing: they may have nothing to do with the schema at hand.
fn catalog(folder: &Path, format: Format) -> FolderIndex {
    let entries = fs::read_dir(Path::new(".").join(folder)).into_iter().flatten().flatten();
    let mut paths = Vec::from_iter(entries.map(|entry| folder.join(entry.file_name())));
    // A `.json` file may hold Avro.
    let may_hold = |named| named == format || (named, format) == (Format::Json, Format::Avro);
    paths.retain(|path| Format::of_file(path).is_some_and(may_hold) && path.is_file());
    paths.sort();
    let mut catalog = FolderIndex::default();
    for path in paths {
        let Ok(text) = read(&path) else { continue };
        let names = match format {
            Format::Avro
                if Format::of_file(&path) != Some(format) && !super::is_avro_schema(&text) =>
            {
                continue;
            }
            Format::Avro => avro_names::scan(&text).defined,
            _ => json_refs::scan(&text).ids,
        };
        for (index, name) in names.into_iter().enumerate() {
            let declaration = DeclaredName { path: path.clone(), is_nested: index > 0 };
            catalog.entry(name).or_default().push(declaration);
        }
    }
    catalog
}

/// UTF-8, or the encoding that a byte order mark names.
pub fn read(path: &Path) -> std::io::Result<String> {
    let mut decoder = encoding_rs_io::DecodeReaderBytesBuilder::new();
    std::io::read_to_string(
        decoder.utf8_passthru(true).strip_bom(true).build(fs::File::open(path)?),
    )
}

fn folder_of(path: &Path) -> &Path {
    path.parent().unwrap_or(Path::new(""))
}
