//! The pointers that cross OpenCL's interface.
//!
//! [`In`] and [`Out`] are bare pointers, which give no access until unsafe code joins them with
//! their counts. Every other type here is null or valid for its lifetime: a value comes either from
//! a reference, or from the application as a parameter of an `unsafe` hook.

use std::ffi::{CStr, c_char};
use std::marker::PhantomData;

use clcheck_opencl::*;

use crate::types::{Handle, Status};

/// An array that the caller gives, without its count.
#[repr(transparent)]
#[derive(Clone, Copy)]
pub struct In<'a, T>(*const T, PhantomData<&'a T>);

impl<T> In<'_, T> {
    pub fn is_null(&self) -> bool {
        self.0.is_null()
    }
}

/// An array that the caller gives, or null.
#[derive(Clone, Copy)]
pub struct List<'a, T> {
    start: In<'a, T>,
    count: usize,
}

impl<'a, T: Copy> List<'a, T> {
    pub const NULL: Self = Self { start: In(std::ptr::null(), PhantomData), count: 0 };

    /// A count with no values, as the size of `local` memory is given.
    pub fn null_of(count: usize) -> Self {
        Self { count, ..Self::NULL }
    }

    pub fn new(values: &'a [T]) -> Self {
        Self { start: In(values.as_ptr(), PhantomData), count: values.len() }
    }

    /// # Safety
    ///
    /// `start` must be null, or point to `count` values for `'a`.
    pub unsafe fn from_raw(count: usize, start: In<'a, T>) -> Self {
        Self { start, count }
    }

    pub fn start(self) -> In<'a, T> {
        self.start
    }

    pub fn count(self) -> usize {
        self.count
    }

    pub fn is_null(self) -> bool {
        self.start.0.is_null()
    }

    /// Whether the pointer is null exactly if the count is zero, as OpenCL demands.
    pub fn is_consistent(self) -> bool {
        self.is_null() == (self.count == 0)
    }

    /// The first `most` values.
    pub fn take(self, most: usize) -> Self {
        Self { count: self.count.min(most), ..self }
    }

    /// Copies the values, unless the pointer is null.
    pub fn to_vec(self) -> Option<Vec<T>> {
        // SAFETY: the index is below the count. The values may be in a packed struct.
        let read = |index| unsafe { self.start.0.add(index).read_unaligned() };
        (!self.is_null()).then(|| (0..self.count).map(read).collect())
    }
}

impl List<'_, u8> {
    /// The bytes as a handle, if they have a handle's size.
    pub fn to_handle(self) -> Option<Handle> {
        let is_handle = !self.is_null() && self.count == size_of::<Handle>();
        // SAFETY: there are that many bytes.
        is_handle.then(|| unsafe { self.start.0.cast::<Handle>().read_unaligned() })
    }
}

/// One value that the caller gives, or null.
#[repr(transparent)]
#[derive(Clone, Copy)]
pub struct One<'a, T>(*const T, PhantomData<&'a T>);

impl<T: Copy> One<'_, T> {
    pub fn read(self) -> Option<T> {
        // SAFETY: a pointer that is not null points to a value.
        (!self.0.is_null()).then(|| unsafe { self.0.read_unaligned() })
    }
}

/// Names and values that end with a zero name, or null.
#[repr(transparent)]
#[derive(Clone, Copy)]
pub struct Properties<'a, T>(*const T, PhantomData<&'a T>);

impl<'a, T: Copy + Default + PartialEq> Properties<'a, T> {
    /// A list of pairs, with its closing zero.
    pub fn new(words: &'a [T]) -> Self {
        assert!(words.len() % 2 == 1 && words.last() == Some(&T::default()));
        Self(words.as_ptr(), PhantomData)
    }

    pub fn is_null(self) -> bool {
        self.0.is_null()
    }

    /// The words before the first zero that is at a multiple of `stride`.
    pub fn words(self, stride: usize) -> Vec<T> {
        let mut words = Vec::new();
        while !self.is_null() {
            // SAFETY: the list goes on until a zero name.
            let word = unsafe { self.0.add(words.len()).read_unaligned() };
            if word == T::default() && words.len() % stride == 0 {
                break;
            }
            words.push(word);
        }
        words
    }

    pub fn pairs(self) -> Vec<[T; 2]> {
        self.words(2).as_chunks().0.to_vec()
    }
}

/// The `pfn_notify` of an event, or null.
#[repr(transparent)]
#[derive(Clone, Copy)]
pub struct EventNotify(Option<unsafe extern "C" fn(Handle, Status, Handle)>);

impl EventNotify {
    pub fn new(notify: extern "C" fn(Handle, Status, Handle)) -> Self {
        Self(Some(notify))
    }

    pub fn is_null(self) -> bool {
        self.0.is_none()
    }

    pub fn call(self, event: Handle, status: Status, data: Handle) {
        if let Some(notify) = self.0 {
            // SAFETY: the application gave the function for this purpose.
            unsafe { notify(event, status, data) };
        }
    }
}

/// A string that ends with a zero, or null.
#[repr(transparent)]
#[derive(Clone, Copy)]
pub struct Text<'a>(*const c_char, PhantomData<&'a CStr>);

impl<'a> Text<'a> {
    pub fn new(text: &'a CStr) -> Self {
        Self(text.as_ptr(), PhantomData)
    }

    pub fn is_null(self) -> bool {
        self.0.is_null()
    }

    /// The bytes before the zero; none if the pointer is null.
    pub fn bytes(self) -> &'a [u8] {
        if self.0.is_null() {
            return &[];
        }
        // SAFETY: the string ends with a zero.
        unsafe { CStr::from_ptr(self.0) }.to_bytes()
    }

    pub fn lossy(self) -> String {
        String::from_utf8_lossy(self.bytes()).into_owned()
    }
}

/// Joins the strings of `clCreateProgramWithSource`, unless the driver will refuse them.
///
/// # Safety
///
/// The parameters must be as that function demands: a string has its length, or ends with a zero if
/// its length is zero or missing.
pub unsafe fn join_source(strings: List<In<u8>>, lengths: In<usize>) -> Option<Vec<u8>> {
    let count = Some(strings.count).filter(|count| *count > 0)?;
    // SAFETY: there is a length for each string.
    let lengths = unsafe { List::from_raw(count, lengths) };
    let (strings, lengths) = (strings.to_vec()?, lengths.to_vec().unwrap_or(vec![0; count]));
    let mut source = Vec::new();
    for (string, length) in strings.into_iter().zip(lengths) {
        // SAFETY: the string has that length.
        source.extend(unsafe { List::from_raw(length, string) }.to_vec()?);
        if length == 0 {
            source.extend(Text(string.0.cast(), PhantomData).bytes());
        }
    }
    // A length often counts the string's own zero.
    while source.last() == Some(&0) {
        source.pop();
    }
    Some(source)
}

/// An array for the caller's results, without its capacity.
#[repr(transparent)]
#[derive(Clone, Copy)]
pub struct Out<'a, T>(*mut T, PhantomData<&'a mut T>);

/// An array for the caller's results, or null.
#[derive(Clone, Copy)]
pub struct Room<'a, T> {
    start: Out<'a, T>,
    capacity: usize,
}

impl<'a, T: Copy> Room<'a, T> {
    pub const NULL: Self = Self { start: Out(std::ptr::null_mut(), PhantomData), capacity: 0 };

    pub fn new(room: &'a mut [T]) -> Self {
        Self { start: Out(room.as_mut_ptr(), PhantomData), capacity: room.len() }
    }

    /// # Safety
    ///
    /// `start` must be null, or be valid for reading and writing `capacity` values for `'a`.
    pub unsafe fn from_raw(capacity: usize, start: Out<'a, T>) -> Self {
        Self { start, capacity }
    }

    pub fn start(self) -> Out<'a, T> {
        self.start
    }

    pub fn capacity(self) -> usize {
        self.capacity
    }

    pub fn is_null(self) -> bool {
        self.start.0.is_null()
    }

    /// Writes as many of the values as fit.
    pub fn write(self, values: &[T]) {
        if self.is_null() {
            return;
        }
        for (index, value) in values.iter().take(self.capacity).enumerate() {
            // SAFETY: the index is below the capacity.
            unsafe { self.start.0.add(index).write_unaligned(*value) };
        }
    }

    /// The first `count` values, which the driver has written.
    pub fn written(self, count: usize) -> List<'a, T> {
        List { start: In(self.start.0, PhantomData), count: count.min(self.capacity) }
    }
}

/// A place for one result, or null.
#[repr(transparent)]
#[derive(Clone, Copy)]
pub struct Slot<'a, T>(*mut T, PhantomData<&'a mut T>);

impl<'a, T: Copy> Slot<'a, T> {
    pub const NULL: Self = Self(std::ptr::null_mut(), PhantomData);

    pub fn new(place: &'a mut T) -> Self {
        Self(place, PhantomData)
    }

    pub fn is_null(self) -> bool {
        self.0.is_null()
    }

    /// What the driver has written.
    pub fn read(self) -> Option<T> {
        One(self.0, PhantomData).read()
    }

    pub fn write(self, value: T) {
        if !self.is_null() {
            // SAFETY: a pointer that is not null has room for a value.
            unsafe { self.0.write_unaligned(value) };
        }
    }
}

/// The last three parameters of every `clGet*Info`.
#[derive(Clone, Copy)]
pub struct Answer<'a> {
    pub value: Room<'a, u8>,
    pub size: Slot<'a, usize>,
}

impl<'a> Answer<'a> {
    /// # Safety
    ///
    /// As for [`Room::from_raw`].
    pub unsafe fn from_raw(capacity: usize, value: Out<'a, u8>, size: Slot<'a, usize>) -> Self {
        Self { value: Room { start: value, capacity }, size }
    }

    pub fn give(self, bytes: &[u8]) -> Status {
        if !self.value.is_null() && self.value.capacity < bytes.len() {
            return CL_INVALID_VALUE;
        }
        self.value.write(bytes);
        self.size.write(bytes.len());
        CL_SUCCESS
    }

    pub fn give_text(self, text: &[u8]) -> Status {
        self.give(&[text, &[0]].concat())
    }
}

/// The `pfn_notify` of a build.
pub type Notify = Option<unsafe extern "C" fn(program: Handle, data: Handle)>;

/// A build's `pfn_notify` with its `user_data`.
#[derive(Clone, Copy)]
pub struct Callback(Notify, Handle);

impl Callback {
    pub const NONE: Self = Self(None, 0);

    pub fn new(notify: extern "C" fn(Handle, Handle), data: Handle) -> Self {
        Self(Some(notify), data)
    }

    /// # Safety
    ///
    /// `notify` must be null, or safe to call with a program and `data`.
    pub unsafe fn from_raw(notify: Notify, data: Handle) -> Self {
        Self(notify, data)
    }

    pub fn into_raw(self) -> (Notify, Handle) {
        (self.0, self.1)
    }

    pub fn is_null(self) -> bool {
        self.0.is_none()
    }

    /// Whether there is no data without a function, as OpenCL demands.
    pub fn is_consistent(self) -> bool {
        self.0.is_some() || self.1 == 0
    }

    pub fn call(self, program: Handle) {
        if let Some(notify) = self.0 {
            // SAFETY: the function came with this data.
            unsafe { notify(program, self.1) };
        }
    }
}
