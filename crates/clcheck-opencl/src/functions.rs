use crate::since::Since::{self, Core, Extension};

/// How many functions the dispatch table of OpenCL 3.1, `cl_icd_dispatch`, has.
pub const DISPATCH_TABLE_LENGTH: usize = 150;

/// A row lists functions that follow one another in the dispatch table, after the first's index.
macro_rules! functions {
    ($($index:literal, $since:expr => $first:ident $($other:ident)*;)+) => {
        /// A function. Its discriminant is its index in the dispatch table.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[allow(missing_docs, reason = "the specification describes each function")]
        pub enum Function {
            $($first = $index, $($other,)*)+
        }

        /// Each function, with what brings it.
        pub const FUNCTIONS: &[(Function, Since)] =
            &[$((Function::$first, $since), $((Function::$other, $since),)*)+];
    };
}

functions! {
    0, Core(100) => clGetPlatformIDs clGetPlatformInfo clGetDeviceIDs clGetDeviceInfo
        clCreateContext clCreateContextFromType clRetainContext clReleaseContext clGetContextInfo
        clCreateCommandQueue clRetainCommandQueue clReleaseCommandQueue clGetCommandQueueInfo
        clSetCommandQueueProperty clCreateBuffer clCreateImage2D clCreateImage3D clRetainMemObject
        clReleaseMemObject clGetSupportedImageFormats clGetMemObjectInfo clGetImageInfo
        clCreateSampler clRetainSampler clReleaseSampler clGetSamplerInfo clCreateProgramWithSource
        clCreateProgramWithBinary clRetainProgram clReleaseProgram clBuildProgram clUnloadCompiler
        clGetProgramInfo clGetProgramBuildInfo clCreateKernel clCreateKernelsInProgram
        clRetainKernel clReleaseKernel clSetKernelArg clGetKernelInfo clGetKernelWorkGroupInfo
        clWaitForEvents clGetEventInfo clRetainEvent clReleaseEvent clGetEventProfilingInfo clFlush
        clFinish clEnqueueReadBuffer clEnqueueWriteBuffer clEnqueueCopyBuffer clEnqueueReadImage
        clEnqueueWriteImage clEnqueueCopyImage clEnqueueCopyImageToBuffer clEnqueueCopyBufferToImage
        clEnqueueMapBuffer clEnqueueMapImage clEnqueueUnmapMemObject clEnqueueNDRangeKernel
        clEnqueueTask clEnqueueNativeKernel clEnqueueMarker clEnqueueWaitForEvents clEnqueueBarrier
        clGetExtensionFunctionAddress;
    66, Extension("cl_khr_gl_sharing") => clCreateFromGLBuffer clCreateFromGLTexture2D
        clCreateFromGLTexture3D clCreateFromGLRenderbuffer;
    72, Extension("cl_khr_gl_sharing") => clEnqueueAcquireGLObjects clEnqueueReleaseGLObjects;
    81, Core(110) => clSetEventCallback clCreateSubBuffer clSetMemObjectDestructorCallback
        clCreateUserEvent clSetUserEventStatus clEnqueueReadBufferRect clEnqueueWriteBufferRect
        clEnqueueCopyBufferRect;
    92, Extension("cl_khr_gl_event") => clCreateEventFromGLsyncKHR;
    93, Core(120) => clCreateSubDevices clRetainDevice clReleaseDevice clCreateImage
        clCreateProgramWithBuiltInKernels clCompileProgram clLinkProgram clUnloadPlatformCompiler
        clGetKernelArgInfo clEnqueueFillBuffer clEnqueueFillImage clEnqueueMigrateMemObjects
        clEnqueueMarkerWithWaitList clEnqueueBarrierWithWaitList
        clGetExtensionFunctionAddressForPlatform;
    108, Extension("cl_khr_gl_sharing") => clCreateFromGLTexture;
    119, Extension("cl_khr_egl_image") => clCreateFromEGLImageKHR clEnqueueAcquireEGLObjectsKHR
        clEnqueueReleaseEGLObjectsKHR;
    122, Extension("cl_khr_egl_event") => clCreateEventFromEGLSyncKHR;
    123, Core(200) => clCreateCommandQueueWithProperties clCreatePipe clGetPipeInfo clSVMAlloc
        clSVMFree clEnqueueSVMFree clEnqueueSVMMemcpy clEnqueueSVMMemFill clEnqueueSVMMap
        clEnqueueSVMUnmap clCreateSamplerWithProperties clSetKernelArgSVMPointer
        clSetKernelExecInfo;
    137, Core(210) => clCloneKernel clCreateProgramWithIL clEnqueueSVMMigrateMem
        clGetDeviceAndHostTimer clGetHostTimer clGetKernelSubGroupInfo
        clSetDefaultDeviceCommandQueue;
    144, Core(220) => clSetProgramReleaseCallback clSetProgramSpecializationConstant;
    146, Core(300) => clCreateBufferWithProperties clCreateImageWithProperties
        clSetContextDestructorCallback;
    149, Core(310) => clGetKernelSuggestedLocalWorkSize;
}
