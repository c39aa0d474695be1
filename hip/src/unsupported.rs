//! The rest of HIP 7.1. These exist so that a program which only might call one still starts.

use crate::reports::fail;

fn refuse(name: &str) -> ! {
    fail(format!("the program calls `{name}`, which the simulator's HIP does not have"))
}

macro_rules! unsupported {
    ($($name:ident)*) => {$(
        #[unsafe(no_mangle)]
        extern "C" fn $name() -> ! {
            refuse(stringify!($name))
        }
    )*};
}

unsupported! {
    _Z24hipHccModuleLaunchKernelP18ihipModuleSymbol_tjjjjjjmP12ihipStream_tPPvS4_P11ihipEvent_tS6_
    hipApiName hipArray3DCreate hipArray3DGetDescriptor hipArrayCreate hipArrayDestroy
    hipArrayGetDescriptor hipArrayGetInfo hipBindTexture hipBindTexture2D hipBindTextureToArray
    hipBindTextureToMipmappedArray hipChooseDevice hipChooseDeviceR0000 hipChooseDeviceR0600
    hipConfigureCall hipCreateChannelDesc hipCreateSurfaceObject hipCreateTextureObject hipCtxCreate
    hipCtxDestroy hipCtxDisablePeerAccess hipCtxEnablePeerAccess hipCtxGetApiVersion
    hipCtxGetCacheConfig hipCtxGetCurrent hipCtxGetDevice hipCtxGetFlags hipCtxGetSharedMemConfig
    hipCtxPopCurrent hipCtxPushCurrent hipCtxSetCacheConfig hipCtxSetCurrent
    hipCtxSetSharedMemConfig hipCtxSynchronize hipDestroyExternalMemory hipDestroyExternalSemaphore
    hipDestroySurfaceObject hipDestroyTextureObject hipDeviceGetByPCIBusId
    hipDeviceGetGraphMemAttribute hipDeviceGetP2PAttribute hipDeviceGetSharedMemConfig
    hipDeviceGetTexture1DLinearMaxWidth hipDeviceGetUuid hipDeviceGraphMemTrim
    hipDevicePrimaryCtxGetState hipDevicePrimaryCtxRelease hipDevicePrimaryCtxReset
    hipDevicePrimaryCtxRetain hipDevicePrimaryCtxSetFlags hipDeviceSetGraphMemAttribute
    hipDrvGetErrorName hipDrvGetErrorString hipDrvGraphAddMemFreeNode hipDrvGraphAddMemcpyNode
    hipDrvGraphAddMemsetNode hipDrvGraphExecMemcpyNodeSetParams hipDrvGraphExecMemsetNodeSetParams
    hipDrvGraphMemcpyNodeGetParams hipDrvGraphMemcpyNodeSetParams hipDrvLaunchKernelEx
    hipDrvMemcpy2DUnaligned hipDrvMemcpy3D hipDrvMemcpy3DAsync hipDrvPointerGetAttributes
    hipEventRecord_spt hipExtGetLinkTypeAndHopCount hipExtLaunchMultiKernelMultiDevice
    hipExtStreamCreateWithCUMask hipExtStreamGetCUMask hipExternalMemoryGetMappedBuffer
    hipExternalMemoryGetMappedMipmappedArray hipFreeArray hipFreeMipmappedArray hipGLGetDevices
    hipGetChannelDesc hipGetCmdName hipGetDriverEntryPoint hipGetDriverEntryPoint_spt
    hipGetMipmappedArrayLevel hipGetProcAddress hipGetTextureAlignmentOffset
    hipGetTextureObjectResourceDesc hipGetTextureObjectResourceViewDesc
    hipGetTextureObjectTextureDesc hipGetTextureReference hipGraphAddBatchMemOpNode
    hipGraphAddEventRecordNode hipGraphAddEventWaitNode hipGraphAddExternalSemaphoresSignalNode
    hipGraphAddExternalSemaphoresWaitNode hipGraphAddMemAllocNode hipGraphAddMemFreeNode
    hipGraphAddMemcpyNodeFromSymbol hipGraphAddMemcpyNodeToSymbol hipGraphAddNode
    hipGraphBatchMemOpNodeGetParams hipGraphBatchMemOpNodeSetParams hipGraphChildGraphNodeGetGraph
    hipGraphDebugDotPrint hipGraphDestroyNode hipGraphEventRecordNodeGetEvent
    hipGraphEventRecordNodeSetEvent hipGraphEventWaitNodeGetEvent hipGraphEventWaitNodeSetEvent
    hipGraphExecBatchMemOpNodeSetParams hipGraphExecEventRecordNodeSetEvent
    hipGraphExecEventWaitNodeSetEvent hipGraphExecExternalSemaphoresSignalNodeSetParams
    hipGraphExecExternalSemaphoresWaitNodeSetParams hipGraphExecGetFlags
    hipGraphExecMemcpyNodeSetParamsFromSymbol hipGraphExecMemcpyNodeSetParamsToSymbol
    hipGraphExecNodeSetParams hipGraphExternalSemaphoresSignalNodeGetParams
    hipGraphExternalSemaphoresSignalNodeSetParams hipGraphExternalSemaphoresWaitNodeGetParams
    hipGraphExternalSemaphoresWaitNodeSetParams hipGraphGetEdges hipGraphGetRootNodes
    hipGraphHostNodeGetParams hipGraphHostNodeSetParams hipGraphInstantiateWithParams
    hipGraphKernelNodeCopyAttributes hipGraphKernelNodeGetAttribute hipGraphKernelNodeGetParams
    hipGraphKernelNodeSetAttribute hipGraphKernelNodeSetParams hipGraphLaunch_spt
    hipGraphMemAllocNodeGetParams hipGraphMemFreeNodeGetParams hipGraphMemcpyNodeGetParams
    hipGraphMemcpyNodeSetParams hipGraphMemcpyNodeSetParams1D hipGraphMemcpyNodeSetParamsFromSymbol
    hipGraphMemcpyNodeSetParamsToSymbol hipGraphMemsetNodeGetParams hipGraphMemsetNodeSetParams
    hipGraphNodeFindInClone hipGraphNodeGetDependencies hipGraphNodeGetDependentNodes
    hipGraphNodeGetEnabled hipGraphNodeGetType hipGraphNodeSetEnabled hipGraphNodeSetParams
    hipGraphReleaseUserObject hipGraphRemoveDependencies hipGraphRetainUserObject
    hipGraphicsGLRegisterBuffer hipGraphicsGLRegisterImage hipGraphicsMapResources
    hipGraphicsResourceGetMappedPointer hipGraphicsSubResourceGetMappedArray
    hipGraphicsUnmapResources hipGraphicsUnregisterResource hipHccModuleLaunchKernel hipHostGetFlags
    hipImportExternalMemory hipImportExternalSemaphore hipIpcCloseMemHandle hipIpcGetEventHandle
    hipIpcGetMemHandle hipIpcOpenEventHandle hipIpcOpenMemHandle hipKernelNameRef
    hipKernelNameRefByPtr hipLaunchByPtr hipLaunchCooperativeKernelMultiDevice
    hipLaunchCooperativeKernel_spt hipLaunchHostFunc_spt hipLaunchKernelExC hipLaunchKernel_spt
    hipLibraryGetKernel hipLibraryGetKernelCount hipLibraryLoadData hipLibraryLoadFromFile
    hipLibraryUnload hipLinkAddData hipLinkAddFile hipLinkComplete hipLinkCreate hipLinkDestroy
    hipMalloc3DArray hipMallocArray hipMallocMipmappedArray hipMemAddressFree hipMemAddressReserve
    hipMemAdvise_v2 hipMemAllocPitch hipMemCreate hipMemExportToShareableHandle hipMemGetAccess
    hipMemGetAllocationGranularity hipMemGetAllocationPropertiesFromHandle
    hipMemGetHandleForAddressRange hipMemImportFromShareableHandle hipMemMap hipMemMapArrayAsync
    hipMemPoolExportPointer hipMemPoolExportToShareableHandle hipMemPoolGetAccess
    hipMemPoolGetAttribute hipMemPoolImportFromShareableHandle hipMemPoolImportPointer
    hipMemPoolSetAccess hipMemPrefetchAsync_v2 hipMemPtrGetInfo hipMemRangeGetAttribute
    hipMemRangeGetAttributes hipMemRelease hipMemRetainAllocationHandle hipMemSetAccess hipMemUnmap
    hipMemcpy2DArrayToArray hipMemcpy2DAsync_spt hipMemcpy2DFromArray hipMemcpy2DFromArrayAsync
    hipMemcpy2DFromArrayAsync_spt hipMemcpy2DFromArray_spt hipMemcpy2DToArray
    hipMemcpy2DToArrayAsync hipMemcpy2DToArrayAsync_spt hipMemcpy2DToArray_spt hipMemcpy2D_spt
    hipMemcpy3DAsync_spt hipMemcpy3DBatchAsync hipMemcpy3DPeer hipMemcpy3DPeerAsync hipMemcpy3D_spt
    hipMemcpyAsync_spt hipMemcpyAtoA hipMemcpyAtoD hipMemcpyAtoH hipMemcpyAtoHAsync
    hipMemcpyBatchAsync hipMemcpyDtoA hipMemcpyFromArray hipMemcpyFromArray_spt
    hipMemcpyFromSymbolAsync_spt hipMemcpyFromSymbol_spt hipMemcpyHtoA hipMemcpyHtoAAsync
    hipMemcpyParam2D hipMemcpyParam2DAsync hipMemcpyToArray hipMemcpyToSymbolAsync_spt
    hipMemcpyToSymbol_spt hipMemcpy_spt hipMemset2DAsync_spt hipMemset2D_spt hipMemset3DAsync_spt
    hipMemset3D_spt hipMemsetAsync_spt hipMemsetD2D16 hipMemsetD2D16Async hipMemsetD2D32
    hipMemsetD2D32Async hipMemsetD2D8 hipMemsetD2D8Async hipMemset_spt hipMipmappedArrayCreate
    hipMipmappedArrayDestroy hipMipmappedArrayGetLevel hipModuleGetFunctionCount hipModuleGetTexRef
    hipModuleLaunchCooperativeKernelMultiDevice hipModuleLoadFatBinary hipPointerSetAttribute
    hipRegisterTracerCallback hipSetValidDevices hipSetupArgument hipSignalExternalSemaphoresAsync
    hipStreamAddCallback_spt hipStreamBatchMemOp hipStreamBeginCaptureToGraph
    hipStreamBeginCapture_spt hipStreamEndCapture_spt hipStreamGetAttribute
    hipStreamGetCaptureInfo_spt hipStreamGetCaptureInfo_v2 hipStreamGetCaptureInfo_v2_spt
    hipStreamGetFlags_spt hipStreamGetId hipStreamGetPriority_spt hipStreamIsCapturing_spt
    hipStreamQuery_spt hipStreamSetAttribute hipStreamSynchronize_spt
    hipStreamUpdateCaptureDependencies hipStreamWaitEvent_spt hipStreamWaitValue32
    hipStreamWaitValue64 hipStreamWriteValue32 hipStreamWriteValue64 hipTexObjectCreate
    hipTexObjectDestroy hipTexObjectGetResourceDesc hipTexObjectGetResourceViewDesc
    hipTexObjectGetTextureDesc hipTexRefGetAddress hipTexRefGetAddressMode hipTexRefGetArray
    hipTexRefGetBorderColor hipTexRefGetFilterMode hipTexRefGetFlags hipTexRefGetFormat
    hipTexRefGetMaxAnisotropy hipTexRefGetMipMappedArray hipTexRefGetMipmapFilterMode
    hipTexRefGetMipmapLevelBias hipTexRefGetMipmapLevelClamp hipTexRefSetAddress
    hipTexRefSetAddress2D hipTexRefSetAddressMode hipTexRefSetArray hipTexRefSetBorderColor
    hipTexRefSetFilterMode hipTexRefSetFlags hipTexRefSetFormat hipTexRefSetMaxAnisotropy
    hipTexRefSetMipmapFilterMode hipTexRefSetMipmapLevelBias hipTexRefSetMipmapLevelClamp
    hipTexRefSetMipmappedArray hipUnbindTexture hipUserObjectCreate hipUserObjectRelease
    hipUserObjectRetain hipWaitExternalSemaphoresAsync
}
