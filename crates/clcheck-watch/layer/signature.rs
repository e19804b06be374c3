//! Turns the signature of an OpenCL function into a call to the driver, and into a hook.
//!
//! A signature joins each array with its count: `List`, `Bytes`, `Room`, `Answer` and `Callback`
//! each stand for two or three parameters in C. The count of a `List` or a `Room` is a `cl_uint`,
//! and that of `Bytes` is a `size_t`. The result `Created` stands for a returned object and a last
//! parameter `errcode_ret`.

/// Defines a function that calls the driver. Given `= |check, next| body` too, it is an expression for
/// the index and address of a hook, which runs `body` in the place of the driver's function.
macro_rules! signature {
    ($visibility:vis fn $function:ident($($parameters:tt)+) -> Created $(= $($hook:tt)+)?) => {
        crate::signature::signature! {@[($visibility,) $function Created Handle [errcode_ret: Slot<Status>, handle]
            $($($hook)+)?] [] $($parameters)+,}
    };
    ($visibility:vis fn $function:ident($($parameters:tt)+) -> $type:ident $(= $($hook:tt)+)?) => {
        crate::signature::signature! {@[($visibility,) $function $type $type [] $($($hook)+)?] [] $($parameters)+,}
    };

    // Each parameter becomes `{ name: Type = from C; name in C: type in C = to C, ... }`.
    (@$row:tt [$($done:tt)*] $name:ident: List<$item:ty>, $($rest:tt)*) => {
        crate::signature::signature! {@$row [$($done)* { $name: List<$item> = List::from_raw(count as usize, start);
            count: u32 = $name.count() as u32, start: In<$item> = $name.start() }] $($rest)*}
    };
    (@$row:tt [$($done:tt)*] $name:ident: Bytes, $($rest:tt)*) => {
        crate::signature::signature! {@$row [$($done)* { $name: List<u8> = List::from_raw(size, start);
            size: usize = $name.count(), start: In<u8> = $name.start() }] $($rest)*}
    };
    (@$row:tt [$($done:tt)*] $name:ident: Room<$item:ty>, $($rest:tt)*) => {
        crate::signature::signature! {@$row [$($done)* { $name: Room<$item> = Room::from_raw(count as usize, start);
            count: u32 = $name.capacity() as u32, start: Out<$item> = $name.start() }] $($rest)*}
    };
    (@$row:tt [$($done:tt)*] $name:ident: Answer, $($rest:tt)*) => {
        crate::signature::signature! {@$row [$($done)* { $name: Answer = Answer::from_raw(capacity, start, size);
            capacity: usize = $name.value.capacity(), start: Out<u8> = $name.value.start(),
            size: Slot<usize> = $name.size }] $($rest)*}
    };
    (@$row:tt [$($done:tt)*] $name:ident: Callback, $($rest:tt)*) => {
        crate::signature::signature! {@$row [$($done)* { $name: Callback = Callback::from_raw(notify, data);
            notify: Notify = $name.into_raw().0, data: Handle = $name.into_raw().1 }] $($rest)*}
    };
    (@$row:tt [$($done:tt)*] $name:ident: $type:ty, $($rest:tt)*) => {
        crate::signature::signature! {@$row [$($done)* { $name: $type = value; value: $type = $name }] $($rest)*}
    };

    // The call to the driver.
    (@[($visibility:vis,) $function:ident $result:ident $c_result:ident
        [$($errcode:ident: $slot:ty, $field:ident)?]]
        [$({ $name:ident: $type:ty = $from_c:expr; $($c:ident: $c_type:ty = $to_c:expr),+ })+]
    ) => {
        #[allow(non_snake_case, clippy::too_many_arguments, reason = "the signature is OpenCL's")]
        $visibility fn $function($($name: $type),+) -> $result {
            type Pointer = unsafe extern "C" fn($($($c_type,)+)+ $($slot)?) -> $c_result;
            let Some(address) = crate::state::driver_function(Function::$function) else {
                return Outcome::failure(CL_INVALID_OPERATION);
            };
            $(let mut $errcode = CL_SUCCESS;)?
            // SAFETY: the signature is the one in cl_icd.h, and each array goes with its own count.
            let returned = unsafe {
                let function = std::mem::transmute::<usize, Pointer>(address);
                function($($($to_c,)+)+ $(Slot::new(&mut $errcode))?)
            };
            $(let returned = Created { $field: returned, status: $errcode };)?
            returned
        }
    };

    // The hook.
    (@[($visibility:vis,) $function:ident $result:ident $c_result:ident
        [$($errcode:ident: $slot:ty, $field:ident)?] |$check:pat_param, $next:pat_param| $body:expr]
        [$({ $name:ident: $type:ty = $from_c:expr; $($c:ident: $c_type:ty = $to_c:expr),+ })+]
    ) => {{
        crate::signature::signature! {@[($visibility,) $function $result $c_result [$($errcode: $slot, $field)?]]
            [$({ $name: $type = $from_c; $($c: $c_type = $to_c),+ })+]}
        unsafe extern "C" fn hook($($($c: $c_type,)+)+ $($errcode: $slot)?) -> $c_result {
            // SAFETY: the application gives each array the count that OpenCL demands.
            #[allow(unused_unsafe, reason = "a plain parameter is only moved")]
            let ($($name,)+) = unsafe { ($($from_c,)+) };
            let $next = || $function($($name),+);
            let outcome: $result = crate::check::Check::run(Function::$function, |$check| $body);
            $($errcode.write(outcome.status());)?
            outcome $(.$field)?
        }
        (Function::$function as usize, hook as *const () as usize)
    }};
}
pub(crate) use signature;

/// Defines `hooks`, which lists the index in the dispatch table and the address of each row's hook.
///
/// A row has a function's signature, and what the layer does in the function's place. There
/// `next()` makes the same call to the driver, and the function's own name calls the driver with
/// other arguments. A bare `In` must be passed on with the count that it came with.
macro_rules! hooks {
    ($($function:ident $parameters:tt -> $result:ident
        = |$check:pat_param, $next:pat_param| $body:expr;)+) => {
        #[allow(unsafe_code, reason = "each hook takes the application's pointers")]
        pub fn hooks() -> Vec<(usize, usize)> {
            vec![$(crate::signature::signature!(fn $function $parameters -> $result
                = |$check, $next| $body)),+]
        }
    };
}
pub(crate) use hooks;
