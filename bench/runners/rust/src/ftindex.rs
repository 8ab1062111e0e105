//! paimon-ftindex's C library, behind a safe writer and reader.

use std::collections::BTreeMap;
use std::ffi::{CStr, CString, c_char, c_int, c_void};
use std::fs::File;
use std::io::{BufWriter, Write};
use std::os::unix::fs::FileExt;
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Duration;
use std::{slice, thread};

use crate::protocol::Result;

/// What all readers have read.
pub static READS: AtomicUsize = AtomicUsize::new(0);
pub static BYTES: AtomicUsize = AtomicUsize::new(0);

type Handle = *mut c_void;
type Text = *const c_char;

#[repr(C)]
struct Output {
    context: *mut BufWriter<File>,
    write: unsafe extern "C" fn(*mut BufWriter<File>, *const u8, usize) -> c_int,
    flush: unsafe extern "C" fn(*mut BufWriter<File>) -> c_int,
}

#[repr(C)]
struct Input {
    context: *const Source,
    read: unsafe extern "C" fn(*const Source, u64, *mut u8, usize) -> c_int,
}

struct Source {
    file: File,
    delay: Duration,
}

pub struct Library {
    last_error: unsafe extern "C" fn() -> Text,
    writer_open: unsafe extern "C" fn(*const Text, *const Text, usize) -> Handle,
    writer_add: unsafe extern "C" fn(Handle, i64, Text) -> c_int,
    writer_write: unsafe extern "C" fn(Handle, Output) -> c_int,
    writer_free: unsafe extern "C" fn(Handle),
    reader_open: unsafe extern "C" fn(Input) -> Handle,
    reader_search:
        unsafe extern "C" fn(Handle, Text, usize, *mut i64, *mut f32, usize, *mut usize) -> c_int,
    reader_free: unsafe extern "C" fn(Handle),
}

impl Library {
    pub fn load(path: &str) -> Result<&'static Self> {
        // SAFETY: the signatures are those of the wheel's own bindings, and the library stays loaded.
        unsafe {
            let library = Box::leak(Box::new(libloading::Library::new(path)?));
            Ok(Box::leak(Box::new(Self {
                last_error: *library.get(b"paimon_ftindex_last_error")?,
                writer_open: *library.get(b"paimon_ftindex_writer_open")?,
                writer_add: *library.get(b"paimon_ftindex_writer_add_document")?,
                writer_write: *library.get(b"paimon_ftindex_writer_write_index")?,
                writer_free: *library.get(b"paimon_ftindex_writer_free")?,
                reader_open: *library.get(b"paimon_ftindex_reader_open")?,
                reader_search: *library.get(b"paimon_ftindex_reader_search")?,
                reader_free: *library.get(b"paimon_ftindex_reader_free")?,
            })))
        }
    }

    fn check(&self, succeeded: bool) -> Result<()> {
        if succeeded {
            return Ok(());
        }
        // SAFETY: a failed call leaves a message.
        let message = unsafe { CStr::from_ptr((self.last_error)()) };
        Err(message.to_string_lossy().into())
    }
}

pub struct Writer {
    library: &'static Library,
    handle: Handle,
}

impl Writer {
    pub fn new(library: &'static Library, options: &BTreeMap<String, String>) -> Result<Self> {
        let (mut keys, mut values) = (Vec::<Text>::new(), Vec::<Text>::new());
        for (key, value) in options {
            keys.push(CString::new(key.as_str())?.into_raw());
            values.push(CString::new(value.as_str())?.into_raw());
        }
        // SAFETY: every string ends in NUL, and is never freed.
        let handle = unsafe { (library.writer_open)(keys.as_ptr(), values.as_ptr(), keys.len()) };
        library.check(!handle.is_null())?;
        Ok(Self { library, handle })
    }

    pub fn add(&mut self, row_id: i64, text: &CStr) -> Result<()> {
        // SAFETY: the writer is open.
        let status = unsafe { (self.library.writer_add)(self.handle, row_id, text.as_ptr()) };
        self.library.check(status == 0)
    }

    pub fn finish(self, path: &Path) -> Result<()> {
        let mut file = BufWriter::new(File::create(path)?);
        let output = Output {
            context: &mut file,
            write,
            flush,
        };
        // SAFETY: the file outlives the writer, which is not used again.
        unsafe {
            (self.library).check((self.library.writer_write)(self.handle, output) == 0)?;
            (self.library.writer_free)(self.handle);
        }
        Ok(file.into_inner()?.sync_all()?)
    }
}

pub struct Reader {
    library: &'static Library,
    handle: Handle,
    _source: Box<Source>,
}

impl Reader {
    /// The delay is added to each read.
    pub fn open(library: &'static Library, path: &Path, delay: Duration) -> Result<Self> {
        let file = File::open(path)?;
        let source = Box::new(Source { file, delay });
        let context = &raw const *source;
        // SAFETY: the source lives as long as the reader.
        let handle = unsafe { (library.reader_open)(Input { context, read }) };
        library.check(!handle.is_null())?;
        Ok(Self {
            library,
            handle,
            _source: source,
        })
    }

    /// Fills the start of both slices with the best hits, and returns their number.
    pub fn search(&self, query: &CStr, row_ids: &mut [i64], scores: &mut [f32]) -> Result<usize> {
        let limit = row_ids.len().min(scores.len());
        let (row_ids, scores) = (row_ids.as_mut_ptr(), scores.as_mut_ptr());
        let (search, query) = (self.library.reader_search, query.as_ptr());
        let mut hits = 0;
        // SAFETY: both slices have room for `limit` hits.
        let status =
            unsafe { search(self.handle, query, limit, row_ids, scores, limit, &mut hits) };
        self.library.check(status == 0).map(|()| hits)
    }
}

impl Drop for Reader {
    fn drop(&mut self) {
        // SAFETY: the reader is open.
        unsafe { (self.library.reader_free)(self.handle) }
    }
}

unsafe extern "C" fn write(file: *mut BufWriter<File>, data: *const u8, length: usize) -> c_int {
    unsafe { (*file).write_all(slice::from_raw_parts(data, length)) }.map_or(-1, |()| 0)
}

unsafe extern "C" fn flush(file: *mut BufWriter<File>) -> c_int {
    unsafe { (*file).flush() }.map_or(-1, |()| 0)
}

unsafe extern "C" fn read(source: *const Source, at: u64, data: *mut u8, length: usize) -> c_int {
    let (source, data) = unsafe { (&*source, slice::from_raw_parts_mut(data, length)) };
    READS.fetch_add(1, Relaxed);
    BYTES.fetch_add(length, Relaxed);
    if !source.delay.is_zero() {
        thread::sleep(source.delay);
    }
    source.file.read_exact_at(data, at).map_or(-1, |()| 0)
}
