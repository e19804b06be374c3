#include "start.h"
int main(void) {
    start();
    static char list[16384]; char value[64]; int failed = 0;
    clGetDeviceInfo(device, CL_DEVICE_EXTENSIONS, sizeof list, list, NULL);
    struct { const char *extension; cl_uint query; } all[] = {
        {"cl_nv_device_attribute_query", 0x4008}, /* CL_DEVICE_PCI_BUS_ID_NV */
        {"cl_khr_device_uuid", 0x106A},           /* CL_DEVICE_UUID_KHR */
        {"cl_khr_pci_bus_info", 0x410F},          /* CL_DEVICE_PCI_BUS_INFO_KHR */
        {"cl_amd_device_attribute_query", 0x4037} /* CL_DEVICE_TOPOLOGY_AMD */
    };
    for (int i = 0; i < 4; i++) {
        if (!strstr(list, all[i].extension)) continue;
        status = clGetDeviceInfo(device, all[i].query, sizeof value, value, NULL);
        printf("%s is listed; its query 0x%X: %d\n", all[i].extension, all[i].query, status);
        failed |= status != CL_SUCCESS;
    }
    return failed;
}
