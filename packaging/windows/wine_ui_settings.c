/* Qt asks Windows for its accent colour through UISettings, which wine 8 lacks.
   This stand-in goes into the wine prefix that tests the installer, never into the installer. */
#include <windows.h>

typedef struct { void **methods; } Object;
typedef struct { BYTE alpha, red, green, blue; } Colour;

static HRESULT WINAPI as_itself(Object *self, const GUID *wanted, Object **result) {
    *result = self;
    return S_OK;
}

static ULONG WINAPI stay_alive(Object *self) { return 1; }

static HRESULT WINAPI not_implemented(void) { return E_NOTIMPL; }

/* IUnknown and IInspectable. Each of the two objects adds one method. */
#define BASE_METHODS as_itself, stay_alive, stay_alive, not_implemented, not_implemented, not_implemented

static HRESULT WINAPI get_colour(Object *self, int which, Colour *result) {
    *result = (Colour){255, 0, 120, 215};
    return S_OK;
}

static void *settings_methods[] = {BASE_METHODS, get_colour};
static Object settings = {settings_methods};

static HRESULT WINAPI activate(Object *self, Object **result) {
    return as_itself(&settings, NULL, result);
}

static void *factory_methods[] = {BASE_METHODS, activate};
static Object factory = {factory_methods};

__declspec(dllexport) HRESULT WINAPI DllGetActivationFactory(void *name, Object **result) {
    return as_itself(&factory, NULL, result);
}
